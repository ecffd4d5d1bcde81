"""A progress bar on standard error, which stays out of sight unless the work takes a while."""

import logging
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

_QUIET_SECONDS, _SECONDS_BETWEEN_LINES = 0.5, 15


def tracked(items: Iterable[Item], total: int, description: str) -> Iterator[Item]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console, last = Console(stderr=True), time.monotonic()
    bar = Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=console, transient=True)
    task, started = bar.add_task(description, total=total), last
    try:
        for done, item in enumerate(items, 1):
            yield item
            bar.advance(task)
            if console.is_terminal or console.is_jupyter:
                if time.monotonic() - started > _QUIET_SECONDS:
                    bar.start()
            elif time.monotonic() - last > _SECONDS_BETWEEN_LINES:
                logging.getLogger("phenotree").info("%s: %d of %d", description, done, total)
                last = time.monotonic()
    finally:
        if bar.live.is_started:
            bar.stop()

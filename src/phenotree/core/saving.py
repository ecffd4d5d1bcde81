"""Writes files so that a failure never leaves half of one."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from phenotree.core.errors import OutputError

Content = Iterable[bytes] | Callable[[BinaryIO], object]


@contextmanager
def writing_to(place: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(
            f"{place} cannot be written ({error.strerror or error}). Free some space or choose another place."
        ) from None


def save_together(files: dict[Path, Content]) -> None:
    """Write every file under a temporary name, and only then put them all in place."""
    partial = {path: path.with_name(f".{path.name}.{os.urandom(4).hex()}.partial") for path in files}
    try:
        for path, content in files.items():
            with writing_to(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                with partial[path].open("wb") as file:
                    content(file) if callable(content) else file.writelines(content)
        for path in files:
            with writing_to(path):
                partial[path].replace(path)
    finally:
        for path in partial.values():
            if path.exists():
                path.unlink()


def save(path: Path, content: Content) -> None:
    save_together({path: content})

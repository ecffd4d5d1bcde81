"""What a step left out, mended or assumed, carried along to the user."""

from collections.abc import Iterable
from dataclasses import dataclass

MOST_NAMED = 12


def listing(names: Iterable[object], most: int = 8) -> str:
    """Join names for a message, counting those past ``most``."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def whole_percent(share: float) -> int:
    """Round down, so that no support claims more than it has."""
    return int(100 * share + 1e-9)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


@dataclass(frozen=True)
class Note:
    message: str
    items: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.message}: {listing(self.items, MOST_NAMED)}." if self.items else f"{self.message}."


@dataclass(frozen=True)
class Question(Note):
    """Something ambiguous that would change the result, which only the user can settle."""

    remedy: str = ""

    def __str__(self) -> str:
        return f"{super().__str__()} {self.remedy}"


def note_on(message: str, items: Iterable[object]) -> list[Note]:
    """Return one note that names the items, or none if there are no items."""
    names = tuple(str(item) for item in items)
    return [Note(message, names)] if names else []

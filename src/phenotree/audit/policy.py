"""The user's answers to the audit's questions."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Policy:
    real_values: frozenset[str] = frozenset()
    """Traits whose zeros, and values such as -99, are measurements."""
    slips: str = "ask"
    outliers: str = "ask"
    keep_duplicates: bool = False

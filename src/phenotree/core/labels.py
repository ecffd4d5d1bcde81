"""When two spellings are the same label."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from phenotree.core.arrays import Ints, read_only
from phenotree.core.errors import InputError
from phenotree.core.notes import listing


def label_key(label: str) -> str:
    """Return the spelling under which labels are compared. Newick writes a space as an underscore."""
    return " ".join(unicodedata.normalize("NFC", label).replace("_", " ").split())


def checked_labels(labels: Iterable[object], owner: str) -> tuple[str, ...]:
    texts = tuple(str(label) for label in labels)
    keys = Counter(map(label_key, texts))
    if "" in keys:
        raise InputError(f"{owner} has an empty label. Give every tip a name.")
    if len(keys) < len(texts):
        repeated = dict.fromkeys(text for text in texts if keys[label_key(text)] > 1)
        raise InputError(f"{owner} repeats the label {listing(repeated)}. Give each its own name.")
    return texts


@lru_cache(maxsize=8)
def label_order(labels: tuple[str, ...]) -> Ints:
    """Return the positions of the labels in the order that breaks every tie."""
    keys = [label_key(label) for label in labels]
    return read_only(np.array(sorted(range(len(keys)), key=keys.__getitem__), dtype=np.int64))


def find_labels(wanted: Sequence[str], labels: Sequence[str]) -> Ints:
    """Return the position in ``labels`` of each wanted label, or -1.

    Letter case is ignored, except among labels that only case tells apart.
    """
    wanted_keys, keys = ([label_key(label) for label in side] for side in (wanted, labels))
    position = {key: index for index, key in enumerate(keys)}
    found = np.array([position.get(key, -1) for key in wanted_keys], dtype=np.int64)
    if (found < 0).any():
        folded = {key.casefold(): index for index, key in enumerate(keys)}
        here, there = (Counter(key.casefold() for key in side) for side in (wanted_keys, keys))
        for index in np.flatnonzero(found < 0):
            key = wanted_keys[index].casefold()
            if here[key] == there[key] == 1:
                found[index] = folded[key]
    return found


def near_matches(first: Sequence[str], second: Sequence[str], most: int = 5) -> list[str]:
    """Describe a few pairs of labels that look like two spellings of one."""
    from difflib import get_close_matches

    candidates = {label.casefold(): label for label in second[:2000]}
    pairs = [
        f"{label!r} and {candidates[match]!r}"
        for label in first[: 4 * most]
        for match in get_close_matches(label.casefold(), candidates, n=1, cutoff=0.7)
    ]
    return pairs[:most]


def shared_labels(sets: Sequence[Sequence[str]], least: int) -> tuple[tuple[str, ...], list[Ints]]:
    """Return the labels that all sets hold, sorted and spelt as in the first, and their positions in each."""
    first = tuple(sets[0])
    order = label_order(first)
    ordered = [first[index] for index in order.tolist()]
    found = [order, *(find_labels(ordered, other) for other in sets[1:])]
    everywhere = np.all([positions >= 0 for positions in found], axis=0)
    shared = tuple(label for label, kept in zip(ordered, everywhere.tolist(), strict=True) if kept)
    if len(shared) < least:
        raise InputError(_too_few_shared(sets, found, shared, least))
    return shared, [positions[everywhere] for positions in found]


def _too_few_shared(sets: Sequence[Sequence[str]], found: list[Ints], shared: Sequence[str], least: int) -> str:
    problem = f"A comparison needs {least} or more shared tips, and there are {len(shared)}."
    if len(shared) == max(map(len, sets)):
        return f"{problem} Fewer tips allow only one unrooted tree."
    poorest = min(range(1, len(sets)), key=lambda index: int((found[index] >= 0).sum()))
    matched = set(found[poorest].tolist())
    ours = [label for label in sets[0] if label not in shared]
    theirs = [label for index, label in enumerate(sets[poorest]) if index not in matched]
    if near := near_matches(ours, theirs):
        return f"{problem} Near matches: {'; '.join(near)}. Spell each tip the same way on both sides."
    return (
        f"{problem} One side has {listing(sets[0], 4)}; the other has {listing(sets[poorest], 4)}. "
        "Give both sides the same names."
    )

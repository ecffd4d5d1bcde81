"""Morphologika's text format."""

import re

import numpy as np

from phenotree.core.errors import InputError
from phenotree.core.landmarks import Landmarks
from phenotree.formats.points import read_coordinates
from phenotree.formats.text import Document

Sections = dict[str, list[tuple[int, str]]]


def _sections(document: Document) -> Sections:
    sections: Sections = {}
    current: list[tuple[int, str]] = []
    for line, text in enumerate(map(str.strip, document.lines()), 1):
        if heading := re.match(r"\[([\w ]+)\](.*)", text):
            current, text = sections.setdefault(heading[1].lower().replace(" ", ""), []), heading[2].strip()
        if text and text[0] not in "'#":
            current.append((line, text))
    return sections


def _words(sections: Sections, name: str) -> list[str]:
    return [word for _, text in sections.get(name, []) for word in text.split()]


def _attributes(sections: Sections) -> dict[str, tuple[str, ...]]:
    names, values = _words(sections, "labels"), _words(sections, "labelvalues")
    attributes = {name: tuple(values[at :: len(names)]) for at, name in enumerate(names)}
    groups = _words(sections, "groups")
    if groups and all(count.isdecimal() and len(count) < 8 for count in groups[1::2]):
        pairs = zip(groups[::2], groups[1::2], strict=False)
        attributes["group"] = tuple(name for name, count in pairs for _ in range(int(count)))
    return attributes


def read_morphologika(document: Document) -> Landmarks:
    sections, shape = _sections(document), []
    for name in ("individuals", "landmarks", "dimensions"):
        if not (number := "".join(_words(sections, name))).isdecimal():
            raise InputError(f"{document.name} needs a section [{name}] with one whole number.")
        shape.append(int(number))
    values = [value for line, text in sections.get("rawpoints", []) for value in read_coordinates(document, line, text)]
    if not values or shape[2] not in (2, 3) or len(values) != shape[0] * shape[1] * shape[2]:
        raise InputError(
            "{} announces {} specimens of {} points in {}D, and [rawpoints] has {} numbers. Make them agree.".format(
                document.name, *shape, len(values)
            )
        )
    ids = tuple(text for _, text in sections.get("names", [])) or tuple(map(str, range(1, shape[0] + 1)))
    attributes = _attributes(sections)
    for name, column in {"names": ids, **attributes}.items():
        if len(column) != shape[0]:
            raise InputError(
                f"{document.name} has {len(column)} entries of {name} for {shape[0]} specimens. Give one each."
            )
    return Landmarks(np.array(values).reshape(shape), ids, attributes)

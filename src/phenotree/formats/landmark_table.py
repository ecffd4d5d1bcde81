"""Landmarks in a table: a row a specimen (x1, y1, x2...), or a row a point (id, landmark, x, y)."""

import re

import numpy as np

from phenotree.core.errors import InputError
from phenotree.core.landmarks import Landmarks
from phenotree.formats.table import Column, Table

_AXIS_FIRST = re.compile(r"(?:rawcoord|proccoord)?(?P<axis>[xyz])(?:[ ._-]?(?P<point>\d+)|[ ._-](?P<name>.+))")
_AXIS_LAST = re.compile(r"(?:(?P<point>.*\d)[ ._-]?|(?P<name>.+)[ ._-])(?P<axis>[xyz])")
_POINT_COLUMNS = ("landmark", "point", "lm", "label")
_ID_COLUMNS = ("id", "specimen", "specimen id", "individual", "name", "image", "file")
_LEAST_POINTS = 3


def _wide(table: Table) -> Landmarks | None:
    points: dict[str, dict[str, Column]] = {}
    for column in table.columns:
        if found := _AXIS_FIRST.fullmatch(column.name.lower()) or _AXIS_LAST.fullmatch(column.name.lower()):
            points.setdefault(found["point"] or found["name"], {})[found["axis"]] = column
    if sum({"x", "y"} <= set(axes) for axes in points.values()) < _LEAST_POINTS:
        return None
    points = {point: axes for point, axes in points.items() if len(axes) > 1 or point.isdecimal()}
    wanted = "xyz" if any("z" in axes for axes in points.values()) else "xy"
    for axes in points.values():
        if lacking := set(wanted) - set(axes):
            raise InputError(
                f"{table.source} has {next(iter(axes.values())).name} but no {min(lacking)} for it. Add that column."
            )
    values = [[table.strict_numbers(axes[axis]) for axis in wanted] for axes in points.values()]
    used = [column for axes in points.values() for column in axes.values()]
    identity = table.first_named(_ID_COLUMNS)
    return Landmarks(
        np.array(values).transpose(2, 0, 1).copy(),
        tuple(identity.cells() if identity else map(table.where, range(len(table)))),
        {column.name: tuple(column.cells()) for column in table.columns if column not in used},
    )


def _long(table: Table) -> Landmarks | None:
    axes = list(filter(None, map(table.find, "xyz")))
    point, identity = table.first_named(_POINT_COLUMNS), table.first_named(_ID_COLUMNS)
    if len(axes) < 2 or not point or not identity:
        return None
    ids, firsts, specimen = np.unique(identity.cells(), return_index=True, return_inverse=True)
    names = sorted(set(point.cells()), key=lambda name: (len(name), name))
    if len(ids) == len(table) or len(names) < _LEAST_POINTS:
        return None
    position = {name: index for index, name in enumerate(names)}
    place = np.array([position[name] for name in point.cells()])
    _, once = np.unique(specimen * len(names) + place, return_index=True)
    for row in np.setdiff1d(np.arange(len(table)), once)[:1]:
        raise table.error(row, point, f"specimen {ids[specimen[row]]} has this point twice. Keep one.")
    coordinates = np.full((len(ids), len(names), len(axes)), np.nan)
    coordinates[specimen, place] = np.column_stack([table.strict_numbers(axis) for axis in axes])
    others = [column.take(firsts) for column in table.columns if column not in (*axes, point)]
    return Landmarks(coordinates, tuple(ids.tolist()), {column.name: tuple(column.cells()) for column in others})


def landmarks_in_table(table: Table) -> Landmarks | None:
    return _wide(table) or _long(table)

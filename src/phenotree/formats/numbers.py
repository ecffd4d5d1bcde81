"""Cells of text as numbers, however their writer spells them."""

import re
import unicodedata
from collections.abc import Collection

import numpy as np

from phenotree.core.arrays import Bytes, Floats
from phenotree.core.decimals import read_decimal
from phenotree.core.kernel import kernel

BLANK, QUOTE, COMMA = b' ",'
NOT_A_NUMBER = np.inf
MISSING_WORDS = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", "nd", "n.d.", "missing", "\\n"}
    | {"#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
    | {"?", "??", "-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "*"}
)
_UNIT = re.compile(r"(.*?[\d.,])\s*(mm|cm|m|um|mg|g|kg|ml|cc|deg|%|\N{DEGREE SIGN})")
_GROUPED_BY_BLANKS = re.compile(r"(?<=\d)[\s'\N{RIGHT SINGLE QUOTATION MARK}](?=\d{3}(?!\d))")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII)


@kernel
def read_fields(data: Bytes, at: int, stop: int, delimiter: int, comma_is_point: bool, out: Floats) -> int:
    """Read the fields before ``stop`` into ``out``, as far as they fit; return how many there are.

    An empty field gives NaN and other text ``NOT_A_NUMBER``. If the delimiter is ``BLANK``, any run
    of white space parts two fields. ``data[stop]`` must be a newline or the delimiter.
    """
    count = 0
    while at <= stop:
        quoted = False
        while at < stop and (
            data[at] == QUOTE or (data[at] <= BLANK and (delimiter == BLANK or data[at] != delimiter))
        ):
            quoted ^= data[at] == QUOTE
            at += 1
        if at == stop and delimiter == BLANK:
            break
        value, at = read_decimal(data, at, comma_is_point and (quoted or delimiter != COMMA))
        while at < stop and data[at] != delimiter and not (delimiter == BLANK and data[at] < BLANK):
            if data[at] > BLANK and data[at] != QUOTE:
                value = NOT_A_NUMBER
            at += 1
        if count < len(out):
            out[count] = value
        count += 1
        at += 1
    return count


def is_missing(cell: str) -> bool:
    return cell.strip().casefold() in MISSING_WORDS


def spelt_number(cell: str, decimal: str, missing: Collection[str] = ()) -> tuple[float, str]:
    """Return the value and unit of a cell that is not a plain number."""
    text = cell.strip().casefold()
    if text in MISSING_WORDS or text in missing:
        return np.nan, ""
    text = (
        unicodedata.normalize("NFKC", text)
        .removeprefix("'")
        .replace("\N{MINUS SIGN}", "-")
        .replace("\N{GREEK SMALL LETTER MU}", "u")
    )
    text, unit = found.groups() if (found := _UNIT.fullmatch(text)) else (text, "")
    text = _GROUPED_BY_BLANKS.sub("", text)
    grouping = "." if decimal == "," else ","
    if groups_thousands(text, grouping):
        text = text.replace(grouping, "")
    text = text.replace(",", ".")
    return (float(text), unit) if _NUMBER.fullmatch(text) else (NOT_A_NUMBER, "")


def groups_thousands(text: str, mark: str) -> bool:
    """Return whether ``mark`` could part thousands here, as the comma in 1,234 could."""
    other = "[.]" if mark == "," else ","
    return bool(re.fullmatch(rf"[+-]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+({other}\d*)?", text))

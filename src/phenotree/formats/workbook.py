"""Excel and OpenDocument workbooks."""

import csv
import io
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from phenotree.core.errors import InputError
from phenotree.core.notes import listing


def _holds_a_table(rows: list[list[object]]) -> bool:
    return sum(sum(cell != "" for cell in row) > 1 for row in rows[:100]) > 2


def _rows(book: CalamineWorkbook, name: str, has_merges: bool) -> list[list[object]]:
    """A cell that is merged down several rows, as a group's name often is, counts for each of them."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
    rows: list[list[object]] = [list(row) for row in sheet.to_python(skip_empty_area=False)]
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if has_merges else ():
        for row in rows[top + 1 : bottom + 1] if left == right and left < len(rows[0]) else ():
            row[left] = rows[top][left]
    return rows


def sheet_as_csv(path: Path, sheet: str | None) -> bytes:
    """Return the named sheet, or else the only visible one that holds a table."""
    try:
        with CalamineWorkbook.from_path(path) as book:
            if sheet is None:
                names = [about.name for about in book.sheets_metadata if about.visible == SheetVisibleEnum.Visible]
            elif not (names := [name for name in book.sheet_names if name.casefold() == sheet.casefold()]):
                raise InputError(f"{path} has no sheet {sheet!r}. Its sheets: {listing(book.sheet_names)}.")
            sheets = {name: _rows(book, name, has_merges=path.suffix.lower() != ".ods") for name in names}
    except CalamineError as error:
        raise InputError(f"{path} cannot be read as a workbook ({error}). Save it again, or as CSV.") from None
    tables = [name for name, rows in sheets.items() if _holds_a_table(rows)]
    if len(tables) > 1:
        raise InputError(f"{path} has tables on several sheets ({listing(tables)}). Choose one with --sheet.")
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]
        for row in sheets[(tables or names)[0]]
    )
    return text.getvalue().encode()

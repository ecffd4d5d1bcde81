"""Excel and OpenDocument workbooks."""

import csv
import io
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from phenotree.core.errors import InputError
from phenotree.core.notes import listing


def _holds_a_table(rows: list[list[object]]) -> bool:
    return sum(sum(cell != "" for cell in row) > 1 for row in rows[:100]) > 2


def sheet_as_csv(path: Path, sheet: str | None) -> bytes:
    """Return the named sheet, or else the only visible one that holds a table."""
    try:
        with CalamineWorkbook.from_path(path) as book:
            if sheet is None:
                names = [
                    about.name for about in book.sheets_metadata if about.visible == SheetVisibleEnum.Visible
                ]
            elif not (names := [name for name in book.sheet_names if name.casefold() == sheet.casefold()]):
                raise InputError(f"{path} has no sheet {sheet!r}. Its sheets: {listing(book.sheet_names)}.")
            sheets: dict[str, list[list[object]]] = {
                name: [list(row) for row in book.get_sheet_by_name(name).to_python(skip_empty_area=False)]
                for name in names
            }
    except CalamineError as error:
        raise InputError(
            f"{path} cannot be read as a workbook ({error}). Save it again, or as CSV."
        ) from None
    tables = [name for name, rows in sheets.items() if _holds_a_table(rows)]
    if len(tables) > 1:
        raise InputError(f"{path} has tables on several sheets ({listing(tables)}). Choose one with --sheet.")
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]
        for row in sheets[(tables or names)[0]]
    )
    return text.getvalue().encode()

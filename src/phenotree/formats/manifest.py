"""Lists of pictures to download: a plain table, an iNaturalist export, or GBIF's Darwin Core archive."""

import csv
import io
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from phenotree.core.errors import InputError
from phenotree.core.notes import listing
from phenotree.formats.csv_table import read_table
from phenotree.formats.table import Table
from phenotree.formats.text import read_document

_ADDRESSES = ("address", "image url", "photo url", "accessURI", "identifier", "url")
_GROUPS = ("group", "species", "taxon species name", "scientific name", "scientificName", "taxon", "population")
_LICENCES = ("licence", "license")
_CREDITS = ("credit", "attribution", "rightsHolder", "creator", "user name", "user login", "photographer")
_MEDIA, _OCCURRENCES = "multimedia.txt", "occurrence.txt"


@dataclass(frozen=True)
class Entry:
    address: str
    group: str
    licence: str
    credit: str


def _first_filled(table: Table, names: Sequence[str]) -> list[str]:
    columns = [column.cells() for column in map(table.find, names) if column]
    return [next(filter(None, cells), "") for cells in zip(*columns, [""] * len(table), strict=True)]


def _gbif_rows(place: Path | zipfile.Path, name: str) -> Iterator[dict[str, str]]:
    # GBIF never quotes its cells, which may begin with a quotation mark.
    with (place / name).open("rb") as file:
        yield from csv.DictReader(
            io.TextIOWrapper(file, "utf-8-sig", "replace"), delimiter="\t", quoting=csv.QUOTE_NONE, restval=""
        )  # type: ignore[arg-type, unused-ignore]


def _read_gbif(place: Path | zipfile.Path, group: str | None) -> list[Entry]:
    groups = {}
    for row in _gbif_rows(place, _OCCURRENCES):
        cells = {str(name).lower(): cell for name, cell in row.items()}
        groups[row["gbifID"]] = cells[group.lower()] if group else cells.get("species", cells.get("scientificname", ""))
    return [
        Entry(
            row["identifier"],
            groups.get(row["gbifID"], ""),
            row.get("license", ""),
            row.get("rightsHolder") or row.get("creator", ""),
        )
        for row in _gbif_rows(place, _MEDIA)
        if row.get("type", "") in ("StillImage", "")
    ]


def read_manifest(path: Path, group: str | None) -> list[Entry]:
    if (
        path.is_dir()
        or path.suffix.lower() == ".zip"
        or (path.name in (_MEDIA, _OCCURRENCES) and path.with_name(_OCCURRENCES).exists())
    ):
        try:
            return _read_gbif(
                zipfile.Path(path) if path.suffix.lower() == ".zip" else path if path.is_dir() else path.parent, group
            )
        except (OSError, KeyError, csv.Error, zipfile.BadZipFile) as error:
            raise InputError(
                f"{path} cannot be read as a GBIF archive ({error}). It needs {_OCCURRENCES} and {_MEDIA}."
            ) from None
    table, _ = read_table(read_document(path))
    addresses, labels = (
        table.first_named(_ADDRESSES),
        table.column(group, "--group") if group else table.first_named(_GROUPS),
    )
    if not addresses or not labels:
        raise InputError(
            f"{path} needs a column called address and one called group. Its columns: {listing(table.names, 20)}."
        )
    columns = addresses.cells(), labels.cells(), _first_filled(table, _LICENCES), _first_filled(table, _CREDITS)
    return [Entry(*cells) for cells in zip(*columns, strict=True)]

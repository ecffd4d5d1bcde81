"""The folder that ``--out`` names. A run replaces an earlier run's files whole, and touches no others."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson

from phenotree.core.errors import OutputError
from phenotree.core.notes import MOST_NAMED, listing
from phenotree.core.saving import Content, save_together
from phenotree.report.as_json import FORMAT, to_json
from phenotree.report.page import Figure, Page

_MANIFEST = "results.json"


def _earlier_files(folder: Path) -> set[Path]:
    with suppress(OSError, ValueError, KeyError, TypeError):
        earlier = orjson.loads((folder / _MANIFEST).read_bytes())
        if earlier["format"] == FORMAT:
            return {folder / Path(name).name for name in earlier["files"]}
    return set()


def _refuse_overwriting(folder: Path, targets: Iterable[Path], inputs: Iterable[Path]) -> None:
    ours, read = _earlier_files(folder), {path.resolve() for path in inputs}
    for reason, clashes in (
        ("an input of this run", [path.name for path in targets if path.resolve() in read]),
        ("not from an earlier run", [path.name for path in targets if path.exists() and path not in ours]),
    ):
        if clashes:
            raise OutputError(
                f"{folder} holds {listing(clashes)}, which is {reason} and would be overwritten. Choose another --out."
            )


def check_folder(folder: Path, inputs: Iterable[Path]) -> None:
    """Fail before the work starts if the results could plainly not be saved."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.exists(path))  # noqa: PTH110
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise OutputError(f"{nearest} is not a folder that can be written to. Choose another --out.")
    _refuse_overwriting(folder, [folder / _MANIFEST, folder / "report.html"], inputs)


def render(page: Page) -> tuple[str, dict[str, str]]:
    """Return the HTML, and the SVG of each figure."""
    from jinja2 import Environment, PackageLoader

    blocks = (block for section in page.sections for block in section.blocks)
    drawings = {block.name: block.draw().svg() for block in blocks if isinstance(block, Figure)}
    templates = Environment(loader=PackageLoader("phenotree.report"), autoescape=True, trim_blocks=True)
    return templates.get_template("report.html").render(page=page, drawings=drawings, named=MOST_NAMED), drawings


def write_folder(folder: Path, result: Any, page: Page, inputs: list[Path]) -> None:
    html, drawings = render(page)
    files: dict[str, Content] = {f"{name}.svg": [svg.encode()] for name, svg in drawings.items()}
    files |= page.files | {"report.html": [html.encode()]}
    files[_MANIFEST] = [to_json(result, files=sorted([*files, _MANIFEST]))]
    targets = {folder / name: content for name, content in files.items()}
    _refuse_overwriting(folder, targets, inputs)
    read = {path.resolve() for path in inputs}
    outdated = [path for path in _earlier_files(folder) - set(targets) if path.resolve() not in read]
    save_together(targets)
    for path in outdated:
        with suppress(OSError):
            path.unlink()

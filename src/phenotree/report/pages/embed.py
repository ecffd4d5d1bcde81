"""What ``embed`` prints."""

from phenotree.core.notes import counted
from phenotree.report.page import Page
from phenotree.studies.embed import EmbedResult


def page(result: EmbedResult) -> Page:
    finding = (
        f"{counted(result.pictures, 'picture')} of {result.source} gave "
        f"{result.dimensions:,} numbers each: {result.origin}."
    )
    return Page(f"Vectors of {result.source}", [finding], [], result.notes, "")

"""The report of ``check``."""

from phenotree.core.notes import counted
from phenotree.report.page import Grid, Page, Section
from phenotree.report.pages import common
from phenotree.studies.check import CheckResult


def page(result: CheckResult) -> Page:
    groups, sections = counted(len(result.group_sizes), "group"), []
    finding = [f"{result.source} gives a complete matrix of distances among {groups}."]
    if result.specimens:
        finding = [
            f"{result.source} has {counted(result.specimens, 'specimen')} in {groups}, "
            f"with {counted(len(result.traits), 'usable trait')}."
        ]
        sizes = Grid(["Group", "Specimens"], [[label, f"{size:,}"] for label, size in result.group_sizes.items()])
        sections = [
            Section("Groups", [sizes]),
            Section("Variation within and between groups", common.variation_blocks(result.variation)),
        ]
    finding += [str(question) for question in result.questions] or ["Nothing in it needs a decision."]
    return Page(f"Audit of {result.source}", finding, sections, result.notes, common.software(result.provenance))

"""What ``fetch`` prints."""

from phenotree.core.notes import counted
from phenotree.report.page import Page
from phenotree.studies.fetch import FetchResult


def page(result: FetchResult) -> Page:
    groups = counted(sum(size > 0 for size in result.group_sizes.values()), "group")
    finding = (
        f"{counted(result.downloaded, 'picture')} downloaded, {result.already_held:,} held "
        f"already and {result.failed:,} failed, in {groups}."
    )
    return Page("Downloads", [finding], [], result.notes, "")

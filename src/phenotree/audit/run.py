"""The audit, step by step."""

from phenotree.audit.codes import find_missing_codes
from phenotree.audit.duplicates import find_duplicates
from phenotree.audit.outliers import find_outliers
from phenotree.audit.policy import Policy
from phenotree.audit.slips import find_unit_slips
from phenotree.audit.traits import drop_empty, name_collinear
from phenotree.core.notes import Note, Question
from phenotree.core.specimens import Specimens


def audit(specimens: Specimens, policy: Policy, typed: bool) -> tuple[Specimens, list[Note]]:
    """Return the mended specimens and all findings. ``typed`` values were entered by people, not computed."""
    notes: list[Note] = []

    def record(step: tuple[Specimens, list[Note]]) -> Specimens:
        notes.extend(step[1])
        return step[0]

    if typed:
        specimens = record(find_missing_codes(specimens, policy.real_values))
    specimens = record(drop_empty(specimens))
    if not policy.keep_duplicates:
        specimens = record(find_duplicates(specimens))
    if typed:
        specimens = record(find_unit_slips(specimens, policy.slips))
        if not any(isinstance(note, Question) for note in notes):  # or the same values would be named twice
            specimens = record(find_outliers(specimens, policy.outliers))
        notes += name_collinear(specimens)
    return specimens, notes

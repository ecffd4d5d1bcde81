"""Trees of groups from photographs or measurements, with branch support, scored against a reference.

Names are imported on first use, so that ``import phenotree`` and ``phenotree --help`` stay quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from phenotree.version import __version__ as __version__

_NAMES_BY_MODULE = {
    "api": "check compare demo embed evaluate_resemblance experiment fetch infer key separability simulate sweep",
    "builders.build": "build_tree",
    "comparison.conflict": "conflicting_tips",
    "comparison.consensus": "consensus_tree",
    "comparison.support": "branch_support",
    "formats.landmarks": "read_landmarks",
    "shape.procrustes": "superimpose",
    "comparison.metrics": "compare_quartets compare_trees pairwise_tree_distances tree_distances_to",
    "comparison.patristic": "patristic_distances",
    "core.alignment": "Alignment",
    "core.errors": "InputError ModelError OutputError PhenotreeError PhenotreeWarning TooLargeError",
    "core.matrix": "DistanceMatrix",
    "core.reshape": "midpoint_root outgroup_root",
    "core.specimens": "Specimens",
    "core.tree": "Tree",
    "distances.dna": "dna_distances",
    "formats.alignments": "read_alignment",
    "formats.matrices": "read_distances write_distances",
    "formats.trees": "read_trees write_trees",
    "resampling.mantel": "mantel",
}
_MODULES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}

if TYPE_CHECKING:
    pass
else:
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'phenotree' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"phenotree.{_MODULES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]

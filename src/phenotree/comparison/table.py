"""Every metric for comparing trees. Each function maps ``Pairs`` to an array of values."""

from dataclasses import dataclass

from phenotree.core.catalog import Method


@dataclass(frozen=True)
class Metric(Method):
    is_similarity: bool = False
    needs_lengths: bool = False


def _matching(name: str, title: str, is_similarity: bool = False) -> tuple[str, Metric]:
    return name, Metric(title, f"comparison.matching_metrics:{name}", is_similarity)


def _by_split(name: str, title: str, needs_lengths: bool = False) -> tuple[str, Metric]:
    return name, Metric(title, f"comparison.split_metrics:{name}", needs_lengths=needs_lengths)


METRICS = dict(
    [
        _matching("tree_distance", "Tree distance"),
        _by_split("rf", "Robinson-Foulds"),
        _matching("matching_split_distance", "Matching split distance"),
        _matching("clustering_info_distance", "Clustering information distance"),
        _matching("shared_phylogenetic_info", "Shared phylogenetic information", is_similarity=True),
        _matching("nye_similarity", "Nye similarity", is_similarity=True),
        _by_split("rf_normalized", "Robinson-Foulds, normalised"),
        _by_split("info_rf", "Information Robinson-Foulds"),
        _matching("mutual_clustering_info", "Mutual clustering information", is_similarity=True),
        _matching("different_phylogenetic_info", "Different phylogenetic information"),
        _matching("matching_split_info_distance", "Matching split information distance"),
        _matching("jaccard_rf_k1", "Jaccard-Robinson-Foulds, k = 1"),
        _matching("jaccard_rf_k2", "Jaccard-Robinson-Foulds, k = 2"),
        ("path_distance", Metric("Path distance", "comparison.path:path_distance")),
        _by_split("weighted_rf", "Weighted Robinson-Foulds", needs_lengths=True),
        _by_split("kuhner_felsenstein", "Kuhner-Felsenstein", needs_lengths=True),
        ("quartets", Metric("Quartets that differ", "comparison.quartets:quartet_distance")),
    ]
)

HEADLINE_METRICS = tuple(METRICS)[:6]
"""The six with which a phenotype tree is scored against a reference."""

"""Every distance between groups. Each function maps ``Specimens`` to a ``Space``."""

from phenotree.core.catalog import Method

DISTANCES = {
    "mahalanobis-root": Method(
        "Mahalanobis D, the root of D\N{SUPERSCRIPT TWO} corrected for sample size", "distances.traits:mahalanobis_root"
    ),
    "mahalanobis": Method(
        "Mahalanobis D\N{SUPERSCRIPT TWO}, corrected for sample size", "distances.traits:mahalanobis"
    ),
    "mahalanobis-plain": Method("Mahalanobis D\N{SUPERSCRIPT TWO}", "distances.traits:mahalanobis_plain"),
    "cosine": Method("the cosine distance of whitened, centred means", "distances.traits:cosine"),
    "zscore": Method("the Euclidean distance between z-scored means", "distances.traits:zscore"),
    "euclidean": Method("the Euclidean distance between means", "distances.traits:euclidean"),
}

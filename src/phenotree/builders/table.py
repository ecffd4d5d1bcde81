"""Every tree builder. Each function maps a complete ``DistanceMatrix`` of three or more tips to a ``Tree``."""

from dataclasses import dataclass

from phenotree.core.catalog import Method


@dataclass(frozen=True)
class Builder(Method):
    rooted: bool = False


BUILDERS = {
    "nj": Builder("neighbour joining (Saitou and Nei 1987)", "builders.joining:nj"),
    "bionj": Builder("BIONJ (Gascuel 1997)", "builders.joining:bionj"),
    "bme": Builder("balanced minimum evolution with NNI and SPR (Desper and Gascuel 2002)", "builders.evolution:bme"),
    "bme-nni": Builder("balanced minimum evolution with NNI (Desper and Gascuel 2002)", "builders.evolution:bme_nni"),
    "upgma": Builder("UPGMA", "builders.linkage:upgma", rooted=True),
    "wpgma": Builder("WPGMA", "builders.linkage:wpgma", rooted=True),
    "ward": Builder("Ward's method", "builders.linkage:ward", rooted=True),
    "complete": Builder("complete linkage", "builders.linkage:complete", rooted=True),
    "single": Builder("single linkage", "builders.linkage:single", rooted=True),
}

"""From the pictures of a folder to traits."""

import numpy as np

from phenotree.core.arrays import Ints
from phenotree.core.errors import InputError
from phenotree.core.notes import Note, listing, note_on
from phenotree.core.specimens import Specimens
from phenotree.studies.inputs.sources import Pictures
from phenotree.studies.options import InputOptions
from phenotree.vision.embedding import Embedder, embed_files


def picture_specimens(
    pictures: Pictures, rows: Ints, groups: list[str], ids: list[str], options: InputOptions
) -> tuple[Specimens, str, list[Note]]:
    """Return the specimens of those ``rows`` that can be used, and a phrase on how they were made."""
    embedder = Embedder(options.encoder)
    vectors, failures = embed_files([pictures.folder / pictures.paths[row] for row in rows], embedder, options.jobs)
    reasons = [f"{ids[row]} ({reason})" for row, reason in failures.items()]
    if not len(vectors):
        raise InputError(f"No picture in {pictures.folder} can be used: {listing(reasons, 3)}. Replace them.")
    kept = np.setdiff1d(np.arange(len(rows)), list(failures)).astype(int)
    names = [f"e{axis:04}" for axis in range(1, vectors.shape[1] + 1)]
    specimens = Specimens(vectors, [groups[row] for row in kept], names, [ids[row] for row in kept], same_unit=True)
    encoder = embedder.encoder
    origin = (
        f"the embeddings that {encoder.title} gives for each picture, padded to a square "
        f"({encoder.repository}, revision {encoder.revision})"
    )
    specimens.rows = kept
    return specimens, origin, note_on("Pictures left out", reasons)

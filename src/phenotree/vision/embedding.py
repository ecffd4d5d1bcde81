"""From picture files to vectors."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from phenotree.core import executor
from phenotree.core.arrays import Array, Bytes, Floats
from phenotree.core.progress import tracked
from phenotree.vision import cache
from phenotree.vision.duplicates import SKETCH_BYTES, sketch
from phenotree.vision.network import Network
from phenotree.vision.pictures import UnusablePicture, decode, fit_square, without_light

GREY_SIDE = 100
_PREPROCESSING_VERSION = 1
_UNUSABLE, _USABLE = b"!", b"v"


def views_of(pixels: Bytes, count: int) -> list[Bytes]:
    """Return the picture and its mirror image; from 4, also upside down; at 8, all quarter turns of both."""
    return [np.rot90(pixels[:, ::-1] if view % 2 else pixels, (0, 2, 1, 3)[view // 2]) for view in range(count)]


@dataclass(frozen=True)
class Embedder:
    network: Network | None
    """None gives grey pixels, on which a network can be trained."""
    faces: bool = False
    views: int = 1
    without_light: bool = False

    def _record(self, data: bytes) -> bytes:
        side = self.network.preprocessing.side if self.network else GREY_SIDE
        image = decode(data, None if self.faces else side)
        pixels = square = fit_square(image, side)
        if self.faces:
            from phenotree.vision.faces import main_face

            pixels = main_face(image, side)
        if self.without_light:
            pixels = without_light(pixels)
        if self.network:
            vector = np.mean([self.network.encode(view) for view in views_of(pixels, self.views)], axis=0)
        else:
            vector = pixels @ np.array([0.299, 0.587, 0.114]) / 255
        if not np.isfinite(vector).all():
            raise UnusablePicture("the network gave no finite vector")
        return _USABLE + sketch(square) + np.asarray(vector, "<f4").tobytes()

    def embed(self, path: Path) -> bytes:
        """Return a mark and then either a sketch and a vector, or the reason why there is none."""
        try:
            data = path.read_bytes()
        except OSError as error:
            return _UNUSABLE + str(error.strerror).lower().encode()
        recipe = (
            f"{self.network and self.network.recipe} {self.faces} {self.views} "
            f"{self.without_light} {_PREPROCESSING_VERSION}"
        )
        key = hashlib.sha256(recipe.encode() + hashlib.sha256(data).digest()).hexdigest()
        if not (record := cache.recall("vectors", key)):
            try:
                record = self._record(data)
            except UnusablePicture as reason:
                record = _UNUSABLE + str(reason).encode()
            if self.network:
                cache.remember("vectors", key, record)
        return record


def embed_files(paths: Sequence[Path], embedder: Embedder, jobs: int | None) -> tuple[Floats, Bytes, dict[int, str]]:
    """Return a vector and a sketch for each usable picture, and the reason for each of the others by its position."""
    usable, failures = bytearray(), {}
    blocks = executor.blocks(
        len(paths), min(1 + len(paths) // 64, 8)
    )  # cached pictures are too quick to be a task each
    done = executor.stream(lambda block: [embedder.embed(paths[at]) for at in block], blocks, jobs)
    for position, record in enumerate(
        tracked((one for many in done for one in many), len(paths), "Embedding pictures")
    ):
        if record[:1] == _USABLE:
            usable += record[1:]
        else:
            failures[position] = record[1:].decode()
    count = len(paths) - len(failures)
    rows: Array = np.frombuffer(usable, np.uint8).reshape(count, len(usable) // count if count else SKETCH_BYTES)
    return rows[:, SKETCH_BYTES:].view("<f4").astype(np.float64), rows[:, :SKETCH_BYTES].copy(), failures

"""From picture files to vectors."""

import hashlib
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from phenotree.core import executor
from phenotree.core.arrays import Array, Bytes, Floats
from phenotree.core.catalog import look_up
from phenotree.core.progress import tracked
from phenotree.vision import cache
from phenotree.vision.pictures import UnusablePicture, decode, fit_square
from phenotree.vision.table import ENCODERS
from phenotree.vision.weights import onnx_model

SIDE = 224
_PREPROCESSING_VERSION = 1
_MEAN, _SPREAD = (
    np.array(values, np.float32)[:, None, None] * 255 for values in ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
)


class Embedder:
    """Runs one picture at a time on one thread, so that a vector never depends on its neighbours or on --jobs."""

    def __init__(self, encoder: str) -> None:
        self.encoder = look_up(ENCODERS, encoder, "encoder")
        self._recipe = f"{self.encoder.revision} {_PREPROCESSING_VERSION}".encode()
        self._session: Any = None
        self._lock = threading.Lock()

    def _network(self) -> Any:
        with self._lock:
            if self._session is None:
                import onnxruntime

                options = onnxruntime.SessionOptions()
                options.intra_op_num_threads, options.log_severity_level = 1, 3
                self._session = onnxruntime.InferenceSession(
                    onnx_model(self.encoder), options, ["CPUExecutionProvider"]
                )
        return self._session

    def encode(self, pixels: Bytes) -> Array:
        scaled = (np.ascontiguousarray(pixels.transpose(2, 0, 1), np.float32) - _MEAN) / _SPREAD
        return np.ravel(self._network().run(None, {"pixels": scaled[None]})[0])

    def embed(self, path: Path) -> Array | str:
        """Return the vector, or the reason why there is none."""
        try:
            data = path.read_bytes()
        except OSError as error:
            return str(error.strerror).lower()
        key = hashlib.sha256(self._recipe + hashlib.sha256(data).digest()).hexdigest()
        if stored := cache.recall("vectors", key):
            return np.frombuffer(stored, "<f4")
        try:
            vector = self.encode(fit_square(decode(data, SIDE), SIDE))
        except UnusablePicture as reason:
            return str(reason)
        cache.remember("vectors", key, vector.astype("<f4").tobytes())
        return vector


def embed_files(paths: Sequence[Path], embedder: Embedder, jobs: int | None) -> tuple[Floats, dict[int, str]]:
    """Return a row for each usable picture, and the reason for each of the others by its position."""
    vectors, failures = [], {}
    results = tracked(executor.stream(embedder.embed, paths, jobs), len(paths), "Embedding pictures")
    for position, result in enumerate(results):
        if isinstance(result, str):
            failures[position] = result
        else:
            vectors.append(result)
    return np.array(vectors, np.float64), failures

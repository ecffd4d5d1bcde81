"""Things that are slow to compute, kept between runs. A damaged or unwritable cache only costs time."""

import os
import zlib
from contextlib import suppress
from pathlib import Path

from phenotree.core.errors import OutputError
from phenotree.core.saving import save

FORMAT_VERSION = 1


def _path(kind: str, key: str) -> Path:
    root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return root / "phenotree" / f"v{FORMAT_VERSION}" / kind / key[:2] / key


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)


def recall(kind: str, key: str) -> bytes | None:
    with suppress(OSError), _path(kind, key).open("rb") as file:
        checksum, data = file.read(4), file.read()
        return data if data and checksum == _checksum(data) else None
    return None


def remember(kind: str, key: str, data: bytes) -> None:
    with suppress(OutputError, OSError):
        save(_path(kind, key), [_checksum(data), data])

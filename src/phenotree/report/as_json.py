"""Results as JSON."""

from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import orjson

from phenotree.core.tree import Tree

FORMAT = "phenotree-results"
FORMAT_VERSION = 1


def _plain(value: Any) -> Any:
    if isinstance(value, Tree):
        return value.to_newick()
    if isinstance(value, np.ndarray):
        return value.tolist()
    if is_dataclass(value):
        return {one.name: getattr(value, one.name) for one in fields(value) if one.metadata.get("json", True)}
    if isinstance(value, str):
        return str(value)
    raise TypeError(type(value))


def to_json(result: Any, **more: Any) -> bytes:
    """An undefined number is written as null."""
    options = (
        orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_PASSTHROUGH_DATACLASS | orjson.OPT_APPEND_NEWLINE
    )
    return orjson.dumps({"format": FORMAT, "format_version": FORMAT_VERSION} | _plain(result) | more, _plain, options)

"""Optional dependencies."""

from importlib.util import find_spec
from pathlib import Path

from phenotree.core.errors import ModelError


def require_extra(package: str, extra: str) -> Path:
    """Return the package's folder, without importing it."""
    if not (found := find_spec(package)) or not found.origin:
        raise ModelError(f"This needs {package}. In phenotree's source folder, run: pip install '.[{extra}]'")
    return Path(found.origin).parent

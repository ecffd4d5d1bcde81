"""A folder of pictures, with one subfolder a group."""

from pathlib import Path

from phenotree.core.errors import InputError
from phenotree.core.notes import Note, note_on

PICTURES = (
    ".jpg",
    ".jpeg",
    ".jpe",
    ".jfif",
    ".png",
    ".tif",
    ".tiff",
    ".bmp",
    ".gif",
    ".webp",
    ".heic",
    ".heif",
    ".avif",
    ".ppm",
    ".pgm",
    ".jp2",
)
_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx", "@eadir")


def _visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.name[0] != "." and path.name.lower() not in _SYSTEM_FILES)


def _files_below(folder: Path, seen: set[Path]) -> list[Path]:
    if folder.resolve() in seen:  # a link that leads back up
        return []
    inside = seen | {folder.resolve()}
    return [file for path in _visible(folder) for file in (_files_below(path, inside) if path.is_dir() else [path])]


def group_of(picture: Path) -> str:
    """Return the subfolder at the top of a relative path, or '' if there is none."""
    return picture.parts[0] if len(picture.parts) > 1 else ""


def list_pictures(folder: Path) -> tuple[list[Path], list[Note]]:
    """Return the pictures at any depth, relative to the folder."""
    try:
        files = [path.relative_to(folder) for path in _files_below(folder, set())]
        subfolders = {path.name for path in _visible(folder) if path.is_dir()}
    except OSError as error:
        raise InputError(f"{error.filename} cannot be listed ({error.strerror}). Check its permissions.") from None
    pictures = [path for path in files if path.suffix.lower() in PICTURES]
    if not pictures:
        raise InputError(f"{folder} holds no pictures. Put them in one subfolder a group.")
    groups = {path.parts[0] for path in pictures}
    others = [path.as_posix() for path in files if path.suffix.lower() not in PICTURES and path.parts[0] in groups]
    notes = note_on("Files among the pictures that are of another kind, and were not read", others)
    return pictures, notes + note_on("Subfolders without pictures", sorted(subfolders - groups))

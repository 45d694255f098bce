"""The sample bots that ship with the package."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent


def sample_folders() -> dict[str, Path]:
    """By name. A wheel has them inside the package, and a checkout beside it."""
    root = _PACKAGE / "sample_bots"
    if not root.is_dir():
        root = _PACKAGE.parent / "sample_bots"
    return {folder.name: folder for folder in sorted(root.iterdir()) if folder.is_dir()}

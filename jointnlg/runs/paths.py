"""Stored settings name folders as seen from their own, so that they show no user's home."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from jointnlg.core.storage import Json


def with_relative_paths(settings: Json, folder: Path) -> Json:
    """Return dumped settings as they are stored in this folder."""

    def relative(path: str) -> str:
        try:
            return "./" + Path(os.path.relpath(Path(path).resolve(), folder.resolve())).as_posix()
        except ValueError:  # It is on another drive, so only its name can be kept.
            return "./" + Path(path).name

    moved: Json = _moved(settings, relative)
    return moved


def with_absolute_paths(settings: Json, folder: Path) -> Json:
    """Return settings that were stored in this folder as they are used."""
    moved: Json = _moved(settings, lambda path: str((folder.resolve() / path).resolve()))
    return moved


def _moved(value: Any, move: Callable[[str], str]) -> Any:
    """Change the folder of each plug-in, and of a language model that is not named on the hub."""
    if not isinstance(value, dict):
        return value
    if "factory" in value:
        path = value.get("folder")
        return value | {"folder": move(path)} if path and isinstance(path, str) else value
    if value.get("kind") == "lm" and isinstance(path := value.get("model"), str):
        is_folder = path.startswith("./") or Path(path).is_absolute()
        return value | {"model": move(path)} if is_folder else value
    return {key: _moved(each, move) for key, each in value.items()}

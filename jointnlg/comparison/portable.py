"""Takes this machine's paths out of what is stored, so that results can be shared."""

import hashlib
import os
import re
from pathlib import Path
from typing import Any

_FOLDERS = re.compile(r"""(?<![^\s'"(])([A-Za-z]:)?[\\/]\w[^'",\n]*[\\/]""")


def portable(settings: Any) -> Any:
    """Return plain settings without plug-ins' folders, and with no absolute path.

    A path gives way to its name and a digest, which still tells it from another path.
    """
    if isinstance(settings, dict):
        dropped = "folder" if "factory" in settings else None
        return {key: portable(value) for key, value in settings.items() if key != dropped}
    if isinstance(settings, list):
        return [portable(each) for each in settings]
    if isinstance(settings, str) and Path(settings).is_absolute():
        return f"{Path(settings).name} ({hashlib.sha256(os.fsencode(settings)).hexdigest()[:6]})"
    return settings


def without_folders(message: str) -> str:
    """Return a message in which each absolute path is cut down to its name."""
    return _FOLDERS.sub("", message)

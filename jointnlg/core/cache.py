"""Fitted models on disk, found by a checksum of all that went into them."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from jointnlg.core.errors import StorageError
from jointnlg.core.rules import rules
from jointnlg.core.storage import Stored, read_json, write_json

VERSION = 1


def cached(inputs: object, libraries: Iterable[str], make: Callable[[], Stored]) -> Stored:
    """Return the model, which one process makes while others wait. A broken cache is ignored."""
    key = _digest([inputs, [installed(name) for name in libraries], rules()])
    folder = Path(os.environ.get("JOINTNLG_CACHE") or user_cache_path("jointnlg"))
    path = folder / f"{key}.json"
    if found := _read(path):
        return found
    with ExitStack() as stack:
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(path.with_suffix(".lock")))
        if found := _read(path):
            return found
        made = make()
        with suppress(StorageError):
            body = made.to_json()
            write_json(path, "cache", VERSION, {"stored": body, "checksum": _digest(body)})
        return made


def installed(library: str) -> str:
    try:
        return version(library)
    except PackageNotFoundError:
        return ""


def _read(path: Path) -> Stored | None:
    with suppress(StorageError):
        entry = read_json(path, "cache", VERSION)
        if "stored" in entry and entry.get("checksum") == _digest(entry["stored"]):
            return Stored.from_json(entry["stored"])
    return None


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()

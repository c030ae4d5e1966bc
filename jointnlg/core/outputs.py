"""Checks a file that the user names as an output, so that none of their own files is lost."""

import json
import zlib
from collections.abc import Iterable
from contextlib import suppress
from os import PathLike
from pathlib import Path

from jointnlg.core.errors import StorageError
from jointnlg.core.storage import CONFIG, Json, files_in_use, identity, is_sealed, read_bytes

_KEY = "written_by"  # of the mark in a JSON line
_RUN_TABLES = "corpus.json"  # the one file of a run that is of a kind which a flag writes too


def marked_line(kind: str, record: Json) -> str:
    """Return a line of JSON with one more key, which holds the kind of output and a checksum."""
    checksum = zlib.crc32(json.dumps(record).encode())
    return json.dumps(record | {_KEY: f"jointnlg.{kind} {checksum:08x}"}) + "\n"


def check_output(
    file: str | PathLike[str] | None, kind: str, replace: bool, inputs: Iterable[object] = ()
) -> None:
    """Refuse an output that cannot be written, or that would destroy a file. Call it before work.

    Args:
        file: The output. ``None`` passes.
        kind: The name that the output will be marked or stamped with, such as ``"curves"``. An
            earlier output of that kind may be written over.
        replace: Whether other files may be written over too.
        inputs: The files and folders that the caller reads; other values are passed over. Every
            file that goes through ``storage.read_bytes`` in the same command counts as well.
    """
    if file is None:
        return
    path, in_use = Path(file), files_in_use()
    if not path.parent.is_dir():
        raise StorageError(f"{path} cannot be written. Make the folder {path.parent} first.")
    if in_use.outputs.setdefault(identity(path), kind) != kind:
        raise StorageError(f"{path} is named for two outputs. Give each a file of its own.")
    if not path.exists():
        return
    if not path.is_file():
        raise StorageError(f"{path} exists, and is a folder or a device. Name a file.")

    given = {identity(Path(each)) for each in inputs if isinstance(each, str | PathLike) and each}
    if identity(path) in given | in_use.inputs:
        raise StorageError(f"{path} is an input, and is never replaced. Name another file.")
    if _is_stored_part(path.resolve(), kind):
        raise StorageError(
            f"{path} is part of a run or a model, and is never replaced. Name another file."
        )
    if _is_earlier_output(path, kind):
        return
    if any(identity(folder) in given for folder in path.resolve().parents):
        raise StorageError(
            f"{path} is in an input's folder, and is never replaced. Name another file."
        )
    if not replace:
        raise StorageError(
            f"{path} exists, and is not an unchanged {kind} file that jointnlg wrote. "
            "Name another file, or add --replace."
        )


def _is_stored_part(path: Path, kind: str) -> bool:
    """All in the folder of a run or a model belongs to it, but for the outputs put there since."""
    try:
        config = read_bytes(path.with_name(CONFIG), is_input=False)
    except StorageError:
        return False
    if b'format = "jointnlg.' not in config:
        return False
    return path.name == _RUN_TABLES or not _is_earlier_output(path, kind)


def _is_earlier_output(path: Path, kind: str) -> bool:
    """Tell whether the file has this kind's mark. An empty one passes, having nothing to lose."""
    try:
        content = read_bytes(path, is_input=False)
    except StorageError:
        return False
    if is_sealed(content, kind) or _is_stamped(content, kind):
        return True
    return all(_is_marked_line(line, kind) for line in content.splitlines() if line)


def _is_stamped(content: bytes, kind: str) -> bool:
    return _json_object(content).get("format") == f"jointnlg.{kind}"


def _is_marked_line(line: bytes, kind: str) -> bool:
    record = {key: value for key, value in _json_object(line).items() if key != _KEY}
    return marked_line(kind, record).encode() == line + b"\n"


def _json_object(content: bytes) -> Json:
    """Return the object that the content holds, or an empty one if it holds anything else."""
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(content), dict):
            return found
    return {}

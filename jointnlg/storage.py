"""Files: decoding what users saved, atomic writes, format versions and output folders."""

import codecs
import csv
import hashlib
import json
import os
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from jointnlg import limits
from jointnlg.errors import StorageError

Json = dict[str, Any]
Upgrade = Callable[[Json, int], Json]  # from a body and its format version to today's body

LOCK = ".lock"
CHECKPOINT = "checkpoint.json"
CONFIG = "config.toml"  # of a run or a model. It is written last, so it marks a complete folder.
_DAMAGE = (
    ArithmeticError,
    AttributeError,
    LookupError,
    RecursionError,
    TypeError,
    ValueError,
    csv.Error,
)


class Stored(NamedTuple):
    """A fitted model or a policy, as data."""

    body: Json
    weights: bytes = b""  # safetensors

    def to_json(self) -> Json:
        return {"body": self.body, "weights": b64encode(self.weights).decode()}

    @classmethod
    def from_json(cls, stored: Json) -> "Stored":
        return cls(stored["body"], b64decode(stored["weights"]))


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            too_large = os.fstat(file.fileno()).st_size > limits.FILE_BYTES
            data = b"" if too_large else file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise StorageError(f"cannot read {path}: {error.strerror}. Check the path.") from None
    if too_large or len(data) > limits.FILE_BYTES:
        raise StorageError(
            f"{path} is larger than {limits.FILE_BYTES >> 20} MB. Give a part of it."
        )
    return data


def read_text(path: Path) -> str:
    """Return the file's text with LF line ends, from UTF-8, UTF-16 or Windows-1252."""
    data = read_bytes(path)
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ("utf-16",) if wide else ("utf-8-sig", "cp1252"):
        with suppress(UnicodeDecodeError):
            text = data.decode(encoding)
            if "\0" not in text:
                return text.replace("\r\n", "\n").replace("\r", "\n")
    raise StorageError(f"{path} is not a text file in a known encoding. Save it as UTF-8.")


def checksum_of(paths: Iterable[Path], more: str = "") -> str:
    return hashlib.sha256(b"".join(map(read_bytes, paths)) + more.encode()).hexdigest()


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace the file in one step, so that a reader sees all of the old or all of the new."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise StorageError(f"cannot write {path}: {error.strerror}.") from None
    finally:
        with suppress(OSError):
            partial.unlink()


def stamp(kind: str, version: int, body: Mapping[str, Any]) -> Json:
    """Return the body under the name and version of its format."""
    return {"format": f"jointnlg.{kind}", "version": version, **body}


def unstamp(
    document: object, kind: str, version: int, source: object, upgrade: Upgrade | None = None
) -> Json:
    """Return the body of a stamped document of this format version or an earlier one."""
    if not isinstance(document, dict) or document.get("format") != f"jointnlg.{kind}":
        raise StorageError(f"{source} is not a jointnlg {kind} file.")
    if document.get("version") not in range(1, version + 1):
        raise StorageError(
            f"{source} has format version {document.get('version')!r}, and this release reads "
            f"version {version}. Upgrade jointnlg."
        )
    body = {key: value for key, value in document.items() if key not in ("format", "version")}
    return upgrade(body, int(document["version"])) if upgrade else body


def write_json(path: Path, kind: str, version: int, body: Mapping[str, Any]) -> None:
    write_atomically(path, json.dumps(stamp(kind, version, body), allow_nan=False) + "\n")


def _refuse_constant(name: str) -> None:
    raise ValueError(f"it holds {name}")


def read_json(path: Path, kind: str, version: int, upgrade: Upgrade | None = None) -> Json:
    try:
        document = json.loads(read_text(path), parse_constant=_refuse_constant)
    except (ValueError, RecursionError) as error:
        raise StorageError(f"{path} is damaged: {error}. Restore it from a copy.") from None
    return unstamp(document, kind, version, path, upgrade)


def fresh_folder(label: str) -> Path:
    """Make a folder under ``runs/`` that did not exist before."""
    stem = f"{datetime.now():%Y%m%d-%H%M%S}-{label}"
    for attempt in count(1):
        folder = Path("runs", stem if attempt == 1 else f"{stem}-{attempt}")
        try:
            folder.mkdir(parents=True)
        except OSError as error:
            if not folder.exists():
                raise StorageError(f"cannot make {folder}: {error.strerror}. Use --out.") from None
        else:
            break
    return folder


def contents(folder: Path) -> list[str]:
    """List the names in the folder, apart from a lock and the remains of interrupted writes."""
    names = (path.name for path in folder.iterdir()) if folder.is_dir() else ()
    return sorted(name for name in names if name != LOCK and not name.endswith(".partial"))


def remove_partial(folder: Path) -> None:
    """Delete the remains of interrupted writes in a folder that this process has claimed."""
    for path in folder.glob(".*.partial"):
        path.unlink()


@contextmanager
def claim(folder: Path) -> Iterator[None]:
    """Make the folder if need be, and keep other processes from writing to it meanwhile."""
    lock = FileLock(folder / LOCK)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0)
    except Timeout:
        raise StorageError(f"another process is writing {folder}. Choose another --out.") from None
    except OSError as error:
        raise StorageError(
            f"cannot use {folder} as a folder: {error.strerror}. Choose another --out."
        ) from None
    try:
        yield
    finally:
        with suppress(OSError):
            (folder / LOCK).unlink()
        lock.release()


@contextmanager
def claim_empty(folder: Path) -> Iterator[None]:
    with claim(folder):
        if found := contents(folder):
            what = "another run" if CONFIG in found else f"other files, such as {found[0]}"
            remedy = "Choose another --out."
            if CHECKPOINT in found:
                what, remedy = "an unfinished run", "Add --resume, or choose another --out."
            raise StorageError(f"{folder} already holds {what}. {remedy}")
        yield


@contextmanager
def reporting_damage(path: Path) -> Iterator[Path]:
    """Blame the file for what goes wrong while its contents are put to use."""
    try:
        yield path
    except _DAMAGE as error:
        raise StorageError(
            f"{path} is damaged, or does not match {CONFIG} ({error!r}). "
            "Restore the folder from a copy."
        ) from None

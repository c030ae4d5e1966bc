"""Files: decoding what users saved, atomic writes, marks, format versions and output folders."""

import hashlib
import io
import json
import os
import re
import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import count, islice
from pathlib import Path
from typing import Any, NamedTuple

import chardet
from filelock import FileLock, Timeout

from jointnlg.core import limits
from jointnlg.core.errors import SettingsError, StorageError

Json = dict[str, Any]
Upgrade = Callable[[Json, int], Json]  # from a body and its format version to today's body

LOCK = ".lock"
CHECKPOINT = "checkpoint.json"
CONFIG = "config.toml"  # of a run or a model. It is written last, so it marks a complete folder.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "mac-roman", "cp932", "gb18030"),
)
_TELLING_CELLS = 10_000  # from which an encoding is told
# English as Windows saves it: ASCII with curly quotes, dashes, bullets, currency and degree signs.
# Left to choose, chardet often takes these for letters, and makes "don't" into "donít".
_ENGLISH = re.compile(rb"[\x01-\x7f\x80\x85\x91-\x97\xa0\xa3\xb0]+")
_BLANK = "0" * 64  # where a picture's mark will hold its SHA-256


class Stored(NamedTuple):
    """A fitted model or a policy, as data."""

    body: Json
    weights: bytes = b""  # safetensors

    def to_json(self) -> Json:
        return {"body": self.body, "weights": b64encode(self.weights).decode()}

    @classmethod
    def from_json(cls, stored: Json) -> "Stored":
        return cls(stored["body"], b64decode(stored["weights"]))


@dataclass
class FilesInUse:
    """What one command reads and writes, by ``identity``, and what its user said of encodings."""

    encoding: str | None = None
    inputs: set[object] = field(default_factory=set)
    outputs: dict[object, str] = field(default_factory=dict)  # with the kind of each


_IN_USE: ContextVar[FilesInUse | None] = ContextVar("files in use", default=None)


@contextmanager
def one_command() -> Iterator[None]:
    """Remember the files that are used meanwhile, so that none is both an input and an output.

    Inside another command, the files are shared with it, and a change of encoding is not.
    """
    token = _IN_USE.set(replace(files_in_use()))
    try:
        yield
    finally:
        _IN_USE.reset(token)


def files_in_use() -> FilesInUse:
    """Return the running command's record. Outside a command, nothing is remembered."""
    return _IN_USE.get() or FilesInUse()


def use_encoding(name: str | None) -> None:
    """Read text that is not Unicode in this encoding, for the rest of the running command."""
    if name is None:
        return
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise SettingsError(
            f"unknown encoding {name!r}. Give one of Python's, such as cp1251, mac-roman, "
            "latin-1 or shift-jis."
        ) from None
    files_in_use().encoding = name


def identity(path: Path) -> object:
    """Return a value that all names of one file share, its links included."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return os.path.abspath(path)  # noqa: PTH100
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)


def mark_input(path: Path) -> None:
    """Keep the running command from writing over this file."""
    in_use, file = files_in_use(), identity(path)
    if file in in_use.outputs and path.exists():
        raise StorageError(f"{path} is an input, and is never replaced. Name another output.")
    in_use.inputs.add(file)


def read_bytes(path: Path, is_input: bool = True) -> bytes:
    if is_input:
        mark_input(path)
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


def _telling_cells(lines: Iterable[bytes]) -> Iterator[bytes]:
    """Leave out what is plain ASCII, which tells nothing and would drown a few late accents."""
    for line in lines:
        if b"\0" in line:  # UTF-16 cannot be cut by its bytes.
            yield line
        elif not line.isascii():
            yield from (cell + b" " for cell in re.split(b"[,;\t\n]", line) if not cell.isascii())


def encoding_of(lines: Iterable[bytes]) -> str:
    """Name the encoding of a file's lines: Unicode, or else ``--encoding``, or else a guess."""
    sample = b"".join(islice(_telling_cells(lines), _TELLING_CELLS))
    likely = ["cp1252"] if _ENGLISH.fullmatch(sample) else _ENCODINGS
    guess = chardet.detect(
        sample, max_bytes=len(sample) + 1, include_encodings=likely, compat_names=False
    )["encoding"]
    if guess and guess.startswith("utf"):
        return guess
    return files_in_use().encoding or guess or "utf-8"


def read_text(path: Path) -> str:
    """Return the text of a file that a user saved, with LF line ends."""
    data = read_bytes(path)
    encoding = encoding_of(io.BytesIO(data))
    remedy = "Save it as UTF-8, or name its encoding with --encoding."
    try:
        text = re.sub("\r\n?", "\n", data.decode(encoding).removeprefix("\ufeff"))
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise StorageError(
            f"{path} is not a text file in the encoding {encoding}: see line {line}. {remedy}"
        ) from None
    if "\0" in text:
        raise StorageError(f"{path} is not a text file in a known encoding. {remedy}")
    return text


def checksum_of(paths: Iterable[Path], more: str = "") -> str:
    return hashlib.sha256(b"".join(map(read_bytes, paths)) + more.encode()).hexdigest()


def write_atomically(path: Path, content: str | bytes | Iterator[bytes]) -> None:
    """Replace the file in one step, so that a reader sees all of the old or all of the new."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            whole = content.encode() if isinstance(content, str) else content
            file.writelines([whole] if isinstance(whole, bytes) else whole)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise StorageError(f"cannot write {path}: {error.strerror}.") from None
    finally:
        with suppress(OSError):
            partial.unlink()


def picture_mark(kind: str, checksum: str = _BLANK) -> str:
    """Return the text for a picture's metadata. A PNG holds it under the name ``Software``."""
    return f"jointnlg.{kind} {checksum}"


def sealed(picture: bytes, kind: str) -> bytes:
    """Write a picture's checksum into its mark, which then fails if the file is edited."""
    checksum = hashlib.sha256(picture).hexdigest()
    return _with_mark(picture, picture_mark(kind), picture_mark(kind, checksum))


def is_sealed(content: bytes, kind: str) -> bool:
    """Tell whether the content is a picture of this kind, just as ``sealed`` returned it."""
    found = re.search(picture_mark(kind, "[0-9a-f]{64}").encode(), content)
    if not found:
        return False
    return sealed(_with_mark(content, found[0].decode(), picture_mark(kind)), kind) == content


def _with_mark(picture: bytes, old: str, new: str) -> bytes:
    def png_chunk(mark: str) -> bytes:  # which ends in a CRC of its own
        chunk = f"tEXtSoftware\0{mark}".encode()
        return chunk + zlib.crc32(chunk).to_bytes(4)

    return picture.replace(png_chunk(old), png_chunk(new)).replace(old.encode(), new.encode())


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
        document = json.loads(read_bytes(path), parse_constant=_refuse_constant)
    except (ValueError, RecursionError) as error:
        raise StorageError(f"{path} is damaged: {error}. Restore it from a copy.") from None
    return unstamp(document, kind, version, path, upgrade)


def fresh_folder(label: str, flag: str = "--out") -> Path:
    """Make a folder under ``runs/`` that did not exist before."""
    stem = f"{datetime.now():%Y%m%d-%H%M%S}-{label}"
    for attempt in count(1):
        folder = Path("runs", stem if attempt == 1 else f"{stem}-{attempt}")
        try:
            folder.mkdir(parents=True)
        except OSError as error:
            if not folder.exists():
                raise StorageError(f"cannot make {folder}: {error.strerror}. Use {flag}.") from None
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
def claim(folder: Path, flag: str = "--out") -> Iterator[None]:
    """Make the folder if need be, and keep other processes from writing to it meanwhile."""
    lock = FileLock(folder / LOCK)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0)
    except Timeout:
        raise StorageError(f"another process is writing {folder}. Choose another {flag}.") from None
    except OSError as error:
        raise StorageError(
            f"cannot use {folder} as a folder: {error.strerror}. Choose another {flag}."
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

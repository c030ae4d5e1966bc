"""Checks a file that the user names as an output, so that none of their own files is lost."""

import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from jointnlg.errors import StorageError
from jointnlg.storage import CONFIG, files_in_use, identity, read_bytes

_CURVE = "curve.png"  # the one file of a run that has a format which flags write


class Format(NamedTuple):
    """What an output flag writes: its name in messages, and a test of a file's content."""

    name: str
    matches: Callable[[bytes], object]


GIF = Format("a GIF", re.compile(rb"GIF8[79]a").match)
PNG = Format("a PNG", re.compile(rb"\x89PNG\r\n").match)
SVG = Format("an SVG", re.compile(rb"\s*(<\?xml[^>]*>\s*)?(<!DOCTYPE svg|<svg)").match)
PDF = Format("a PDF", re.compile(rb"%PDF-").match)


def figure_format(path: str | PathLike[str]) -> Format:
    """Return the format of a figure by the end of its name, which is PNG unless SVG or PDF."""
    return {".svg": SVG, ".pdf": PDF}.get(Path(path).suffix.lower(), PNG)


def stamped(kind: str) -> Format:
    """Return the format of JSON, or JSON Lines, that begins with ``storage.stamp(kind, ...)``."""
    start = rf'\{{\s*"format":\s*"jointnlg\.{kind}"'
    return Format(f"a jointnlg {kind} file", re.compile(start.encode()).match)


def json_lines(*keys: str) -> Format:
    """Return the format of JSON Lines in which every line has these keys and no other."""

    def matches(content: bytes) -> bool:
        with suppress(ValueError, AttributeError, RecursionError):
            return all(json.loads(line).keys() == {*keys} for line in content.splitlines() if line)
        return False

    return Format(f"JSON Lines of {' and '.join(keys)}", matches)


def check_output(
    file: str | PathLike[str] | None, kind: Format, replace: bool, inputs: Iterable[object] = ()
) -> None:
    """Refuse an output that cannot be written, or that would destroy a file. Call it before work.

    Args:
        file: The output. ``None`` passes.
        kind: The format that will be written. A file of that format may always be written over.
        replace: Whether a file of another format may be written over too.
        inputs: The files and folders that the caller reads; other values are passed over. In a
            command, every file that goes through ``storage.read_bytes`` counts as well.
    """
    if file is None:
        return
    path, in_use = Path(file), files_in_use()
    given = [Path(each) for each in inputs if isinstance(each, str | PathLike) and each]
    if not path.parent.is_dir():
        raise StorageError(f"{path} cannot be written. Make the folder {path.parent} first.")
    if in_use.outputs.setdefault(identity(path), kind.name) != kind.name:
        raise StorageError(f"{path} is named for two outputs. Give each a file of its own.")
    if not path.exists():
        return
    if not path.is_file():
        raise StorageError(f"{path} exists, and is a folder or a device. Name a file.")
    is_input = identity(path) in {*in_use.inputs, *map(identity, given)}
    is_alike = _holds(path, kind)
    folders = {*map(identity, path.resolve().parents)}
    is_inside = any(identity(each) in folders for each in given)
    is_part = path.name == _CURVE and path.with_name(CONFIG).is_file()
    if is_input or is_part or (is_inside and not is_alike):
        what = "an input" if is_input else "part of a run" if is_part else "in an input's folder"
        raise StorageError(f"{path} is {what}, and is never replaced. Name another file.")
    if not (is_alike or replace):
        raise StorageError(
            f"{path} exists, and is not {kind.name}. Name another file, or add --replace."
        )


def _holds(path: Path, kind: Format) -> bool:
    """An empty file has nothing to lose, and one that cannot be read is of no known format."""
    with suppress(StorageError):
        content = read_bytes(path, is_input=False)
        return not content or bool(kind.matches(content))
    return False

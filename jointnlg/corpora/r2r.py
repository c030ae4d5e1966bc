"""Reader of Room-to-Room's directions (Anderson et al., CVPR 2018), cut into clauses."""

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path

from jointnlg.core import limits
from jointnlg.core.errors import CorpusError
from jointnlg.core.storage import read_text
from jointnlg.corpora.records import Corpus, Record
from jointnlg.language.cleaning import MOVEMENT_VERBS, clean, is_errand, sentences
from jointnlg.language.speaking import FIRST

NAME = "R2R"
_FILES = ("R2R_train.json", "R2R_val_seen.json", "R2R_val_unseen.json")
_HELD_OUT = _FILES[-1]
_VERB = rf"(?:{'|'.join(MOVEMENT_VERBS)})\b"
_LINK = r"(?:,|\b(?:and|then)\b)"
_CUT = re.compile(rf"({_LINK}(?:\s*{_LINK}){{0,3}})\s*(?={_VERB})")
_CLAUSE = re.compile(rf"\s*((?:(?:and|then|now)\s+)*)({_VERB}.*)", re.DOTALL)
_PIECE = re.compile(r"\W*+((?:(?:and|then|now)\s+)*)(\w.*)", re.DOTALL)
_RESTORE = "Restore the file from R2R (github.com/peteanderson80/Matterport3DSimulator)."
_FORMAT = 'R2R\'s format is [{"scan": "town hall", "instructions": ["Turn left."]}, ...].'


def files_of(folder: Path) -> list[Path]:
    """Return R2R's files in a folder, or in the data folder of a clone."""
    places = (folder, folder / "data", folder / "tasks/R2R/data")
    found = ([place / name for name in _FILES if (place / name).is_file()] for place in places)
    return next(filter(None, found), [])


def is_r2r(path: Path, start: str) -> bool:
    """Tell R2R by a route's keys, or by its name if the start of the file is damaged."""
    keys = re.search(r'"(?:scan|instructions)"\s*:', start) and '"text"' not in start.lower()
    return path.name in _FILES or (start.startswith("[") and bool(keys))


def clauses(direction: str) -> Iterator[tuple[str, str]]:
    """Yield each piece that tells the hearer to move, and its join to the clause before."""
    return _cut(direction, _CLAUSE, with_errands=False)


def pieces(direction: str) -> Iterator[tuple[str, str]]:
    """Yield every piece that has a word, with a verb of movement or without, and its join."""
    return _cut(direction, _PIECE, with_errands=True)


def _cut(direction: str, wanted: re.Pattern[str], with_errands: bool) -> Iterator[tuple[str, str]]:
    opened = False
    for sentence in map(str.lower, sentences(direction)):
        parts, within = ["", *_CUT.split(sentence)], False
        for link, piece in zip(parts[::2], parts[1::2], strict=True):
            if not (clause := wanted.match(piece)):
                continue
            if not with_errands and is_errand(clean(clause[2])):
                continue
            then = "then" in link + clause[1]
            if within:
                join = "then" if then else "and" if "and" in link else "comma"
            else:
                join = FIRST if not opened else "sentence then" if then else "sentence"
            yield " ".join(clause[2].split()), join
            opened = within = True


def read_r2r(path: Path) -> Corpus:
    """Read R2R's folder, one of its files, or another file in its format.

    A building stands for a speaker. The buildings of val_unseen are held out. Where that leaves
    none on one side, a third are.
    """
    checksum, records, texts, unseen = hashlib.sha256(), [], [], set()
    for file in files_of(path) if path.is_dir() else [path]:
        routes = list(_routes(file))
        checksum.update(json.dumps(routes).encode())
        for scan, directions in routes:
            records += [(scan, *clause) for each in directions for clause in clauses(each)]
            texts += [(scan, each) for each in directions]
            if file.name == _HELD_OUT:
                unseen.add(scan)
    if not records:
        raise CorpusError(
            f"{path} holds no clause that tells someone to move, such as 'turn left'."
        )
    scans = sorted({scan for scan, _, _ in records})
    held_out, notes = [scan for scan in scans if scan in unseen], []
    names = {scan: f"building {n}" for n, scan in enumerate(sorted({*scans} - unseen), 1)}
    names |= {scan: f"unseen building {n}" for n, scan in enumerate(held_out, 1)}
    if len(held_out) in (0, len(scans)):
        held_out = scans[2::3]
        notes.append(f"{path.name} has no split of its own, so every third building is held out.")
    return Corpus(
        NAME if path.is_dir() or path.name in _FILES else path.name,
        checksum.hexdigest(),
        tuple(Record(clean(text), names[scan], join, None) for scan, text, join in records),
        tuple(notes),
        held_out=tuple(names[scan] for scan in held_out),
        directions=tuple((names[scan], text) for scan, text in texts if scan in names),
        is_restricted=True,
    )


def _routes(file: Path) -> Iterator[tuple[str, list[str]]]:
    remedy = _RESTORE if file.name in _FILES else _FORMAT
    try:
        routes = json.loads(read_text(file))
    except json.JSONDecodeError as error:
        place = f"{file}, line {error.lineno}, column {error.colno}"
        raise CorpusError(f"{place}: this is not valid JSON ({error.msg}). {remedy}") from None
    except (RecursionError, ValueError):
        routes = None
    if not isinstance(routes, list) or not routes:
        raise CorpusError(f"{file}, line 1: expected a list of routes. {remedy}")
    for number, route in enumerate(routes, 1):
        found, place = route if isinstance(route, dict) else {}, f"{file}, route {number}"
        scan, directions = found.get("scan"), found.get("instructions")
        if not isinstance(scan, str) or not scan:
            raise CorpusError(f"{place}: it needs 'scan', the name of its building. {remedy}")
        if not isinstance(directions, list) or not all(isinstance(d, str) for d in directions):
            raise CorpusError(f"{place}: it needs 'instructions', a list of texts. {remedy}")
        if any(len(each) > limits.LINE_CHARACTERS for each in directions):
            raise CorpusError(
                f"{place}: an instruction has over {limits.LINE_CHARACTERS} characters. {remedy}"
            )
        yield scan, directions

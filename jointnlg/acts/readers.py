"""Reads corpora of dialogue acts as they are published: a file, or a folder of split files.

A file is a table (E2E, ViGGO, GEM), lines of ``act & sentence`` (FewShotWOZ), a JSON list of rows
(RNNLG) or a list of dialogues (Schema-Guided Dialogue, ConvLab-3).
"""

import json
import logging
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from pathlib import Path

from jointnlg.acts.corpus import (
    PARTS,
    UNDIVIDED,
    ActCorpus,
    Parts,
    Utterance,
    three_one_one,
    with_validation,
)
from jointnlg.acts.dialogues import has_several_domains, holds_dialogues, system_turns
from jointnlg.acts.slot_errors import SlotCheck
from jointnlg.acts.syntax import Act, parse_act
from jointnlg.acts.templates import RNNLGTokeniser
from jointnlg.core import limits
from jointnlg.core.errors import ActError, CorpusError, SettingsError
from jointnlg.core.settings import suggest
from jointnlg.core.storage import read_text
from jointnlg.corpora.sheets import NoHeaderError, is_workbook, read_rows

SPLITS = ("standard", "unseen")
ACT_COLUMNS = {
    name.replace("_", space): "act"
    for name in ("mr", "da", "acts", "dialogue_act", "dialog_act", "meaning_representation")
    for space in "_ "
}
_TEXT_COLUMNS = ("ref", "reference", "human_reference", "target", "sentence", "utterance")
_ALIASES = ACT_COLUMNS | dict.fromkeys(_TEXT_COLUMNS, "text")
# Further references are in a list, as in GEM, or in numbered columns such as "ref2".
_MORE_TEXTS = {"text": rf"references|refs|(?:text|{'|'.join(_TEXT_COLUMNS)})[ _.-]?\d+"}
_COLUMNS = ("act", "text", "split", "handcrafted")
_SPELLINGS = {
    **{part: part for part in PARTS},
    **dict.fromkeys(("validation", "val", "dev", "devel", "development"), "valid"),
    **{"training": "train", "testing": "test"},
}
_FILE_NAMES = {"train": "train", "valid": "valid|dev|val(?![a-z])", "test": "test"}
_SUFFIXES = (".csv", ".tsv", ".xlsx", ".txt", ".jsonl", ".json")  # of two alike, the first is read
_REWRITES, _DETECT = Path("utils/nlp/mapping.pair"), Path("resource/detect.pair")
_LEFT_OUT_OF_ERR = ("?select", "suggest")  # by the benchmark's definition; no model reads this
_BANNER = re.compile(r"\A(?:\s*#.*)*")
_LIST_OF_ROWS = re.compile(r"\s*\[\s*[\[\]]")
_AMPERSAND = re.compile(r"(?<=[)\]])\s*&")
_ONE_MORE_ACT = re.compile(r"\s*[\w?.-]+\s*\([^&]*\)\s*&")
_AMPERSANDS = 20  # of a line, at most, are tried as the end of its act
_STRAY_QUOTE = re.compile(r"(?<==)([^';=]+)'(?=;|\)\Z)")  # closes a value that none opened
_log = logging.getLogger("jointnlg")


def read_data(data: str | os.PathLike[str], split: str) -> ActCorpus:
    """Read a corpus, and divide its rows for training, validation and testing."""
    return divided(read_published(Path(data)), split)


def read_published(path: Path) -> ActCorpus:
    """Read a corpus with just the parts that it names. If it names none, it is ``UNDIVIDED``."""
    found: Parts = {part: [] for part in PARTS}
    name = path.resolve().name if path.is_dir() else path.name
    if dialogues := _dialogue_files(path):
        return ActCorpus(name, found | _read_dialogues(path, dialogues))
    if path.is_dir():
        folder, files = path.resolve(), split_files(path)
        for part, some in files.items():
            for named, rows in _read_part(part, some):
                found[named] += rows
        read = [file for some in files.values() for file in some]
        _note_other_formats(read)
    else:
        folder, read = path.resolve().parent, [path]
        found |= _read_file(path)
    is_domain = sorted(file.name for file in read) == sorted(f"{part}.json" for part in PARTS)
    if all(map(_lists_rows, read)) and (is_domain or _above(folder, _DETECT)):
        return _under_rnnlgs_protocol(name, found, folder)
    return ActCorpus(name, found)


def check_split(split: str) -> None:
    """Refuse a split that is not one of ``SPLITS``."""
    if split not in SPLITS:
        raise SettingsError(f"unknown split {split!r}. {suggest(split, SPLITS)}")


def divided(corpus: ActCorpus, split: str) -> ActCorpus:
    """Give a corpus the training and validation parts that it lacks, or split it anew.

    Args:
        corpus: A corpus as ``read_published`` returns it.
        split: "standard", or "unseen" to hold out whole acts.

    Returns:
        The corpus with its three parts. Only an undivided one is sure to fill them all.
    """
    check_split(split)
    parts = corpus.parts
    if UNDIVIDED in parts:
        corpus = replace(corpus, parts=three_one_one(parts[UNDIVIDED]))
        for part in PARTS:
            corpus.require(part)
    elif not (parts["train"] and parts["valid"]):
        shared = with_validation(parts["train"] or parts["valid"])
        corpus = replace(corpus, parts={**shared, "test": parts["test"]})
    return corpus.with_unseen_acts() if split == "unseen" else corpus


def read_for_training(data: str | os.PathLike[str], split: str) -> ActCorpus:
    """Read and divide a corpus, with a note if its validation rows serve for training."""
    published = read_published(Path(data))
    corpus = divided(published, split)
    corpus.require("train")
    if published.parts["valid"] and not published.parts["train"]:
        _log.warning("%s has no training split, so its validation split serves as one.", data)
    return corpus


def act_at(place: str, written: str) -> Act:
    """Parse an act of a file, and name its place there if it is malformed."""
    try:
        return _parsed(written)
    except ActError as error:
        raise CorpusError(f"{place}: {error}") from None


_parsed = lru_cache(maxsize=256)(parse_act)  # an act's rows mostly follow each other


def split_files(folder: Path) -> dict[str, list[Path]]:
    """Find each part's files: those whose name begins with the part's, or else has it as a word."""
    try:
        paths = sorted(each for each in folder.iterdir() if each.is_file())
    except OSError as error:
        raise CorpusError(f"cannot read {folder}: {error.strerror}.") from None
    by_stem: dict[str, Path] = {}
    for suffix in _SUFFIXES:
        by_stem = {p.stem.lower(): p for p in paths if p.suffix.lower() == suffix} | by_stem
    for start in ("", r"[^.~].*[-_. ]"):
        found = {
            part: [
                path for stem, path in sorted(by_stem.items()) if re.match(f"{start}({name})", stem)
            ]
            for part, name in _FILE_NAMES.items()
        }
        if any(found.values()):
            return {part: files for part, files in found.items() if files}
    inner = sorted(each.name for each in folder.iterdir() if each.is_dir() and each.name[0] != ".")
    raise CorpusError(
        f"{folder} has no file whose name begins with train, valid, dev or test, and ends in "
        f"{', '.join(_SUFFIXES)}. Give a table, or the folder of one data set or domain"
        + (f", such as {folder / inner[0]}." if inner else ".")
    )


def _dialogue_files(path: Path) -> dict[Path, str]:
    """Find the files of dialogues, each with the split that its own or its folder's name gives."""
    if not path.is_dir():
        return {path: ""} if holds_dialogues(path) else {}
    files = dict.fromkeys(sorted(path.glob("dialogues*.json")), "")
    for inner in ("data", *_SPELLINGS):
        found = sorted(path.glob(f"{inner}/dialogues*.json"))
        files |= dict.fromkeys(found, _SPELLINGS.get(inner, ""))
    files = files or {file: part for part, some in split_files(path).items() for file in some}
    return files if holds_dialogues(next(iter(files))) else {}


def _read_dialogues(path: Path, files: dict[Path, str]) -> Parts:
    turns = [
        turn._replace(split=turn.split or split)
        for file, split in files.items()
        for turn in system_turns(file)
    ]
    if not turns:
        raise CorpusError(f"{path} has no turn of the speaker 'system' with acts and an utterance.")
    with_domains = has_several_domains(turns)
    return _by_split([(x.place, x.act(with_domains), x.text, x.split, "") for x in turns])


def _note_other_formats(read: list[Path]) -> None:
    for file in read:
        for other in map(file.with_suffix, _SUFFIXES):
            if other.suffix != file.suffix.lower() and other.is_file():
                _log.warning("%s is taken for a copy of %s, and is left out.", other, file.name)


def _read_part(part: str, files: list[Path]) -> Iterator[tuple[str, list[Utterance]]]:
    """Yield the rows of a part's files with their part, which a column ``split`` overrules."""
    full = [file for file in files if not _has_only_acts(file)] or files
    for file in files:
        if file in full:
            for named, rows in _read_file(file).items():
                yield part if named == UNDIVIDED else named, rows
        else:
            _log.warning("%s has no acts with sentences, and is left out.", file)
    if len(full) > 1:
        names = " and ".join(file.name for file in full)
        _log.warning("%s are read together as the %s split.", names, part)


def _has_only_acts(path: Path) -> bool:
    """Say whether this is a table with one column, of acts, like E2E's testset.csv."""
    header = "" if is_workbook(path) else read_text(path).lstrip().partition("\n")[0]
    return header.strip('" ').lower() in ("act", *ACT_COLUMNS)


def _read_file(path: Path) -> Parts:
    if _lists_rows(path):
        return {UNDIVIDED: _listed_rows(path)}
    try:
        table = read_rows(path, _COLUMNS[:2], _COLUMNS[2:], _ALIASES, several=_MORE_TEXTS)
    except NoHeaderError:
        if is_workbook(path):
            raise
        if not (text := read_text(path)).strip():
            raise NoHeaderError(f"{path} is empty.") from None
        if not _AMPERSAND.search(text, endpos=2000):
            raise
        lines = enumerate(_without_banner(text).split("\n"), 1)
        return {UNDIVIDED: [_line(f"{path}, line {n}", line) for n, line in lines if line.strip()]}
    return _by_split([(row.place, *map(row.cells.__getitem__, _COLUMNS)) for row in table])


def _by_split(rows: Sequence[tuple[str, ...]]) -> Parts:
    """Parse rows, each of which is its place and then ``_COLUMNS``, and sort them by split."""
    parts: Parts = defaultdict(list)
    has_splits = any(named for *_, named, _ in rows)
    for place, written, text, named, handcrafted in rows:
        if has_splits and named.lower() not in _SPELLINGS:
            raise CorpusError(f"{place}: unknown split {named!r}. {suggest(named, PARTS)}")
        utterance = Utterance(written, act_at(place, written), text, handcrafted)
        parts[_SPELLINGS.get(named.lower(), UNDIVIDED)].append(utterance)
    return dict(parts)


def _line(place: str, line: str) -> Utterance:
    """Read ``act & sentence``. A value, a row of acts and the sentence may hold ampersands too."""
    if len(line) > 2 * limits.LINE_CHARACTERS:
        raise CorpusError(f"{place}: it has over {2 * limits.LINE_CHARACTERS} characters.")
    cuts = [found.span() for found in islice(_AMPERSAND.finditer(line), _AMPERSANDS)]
    if not cuts and "&" not in line:
        raise CorpusError(f"{place}: it has no '&'. Write it as act ( slot = value ) & sentence.")
    end, start = cuts[0] if cuts else (line.index("&"), line.index("&") + 1)
    for cut in cuts[1:]:
        if not _ONE_MORE_ACT.match(line, start):
            break
        end, start = cut
    written, text = line[:end].strip(), " ".join(line[start:].split())
    act = act_at(place, " ".join(written.split()))
    if not text:
        raise CorpusError(f"{place}: the sentence after '&' is empty. Fill it or remove the line.")
    return Utterance(written, act, text)


def _under_rnnlgs_protocol(name: str, parts: Parts, folder: Path) -> ActCorpus:
    """Give the rows RNNLG's rules (Wen et al., 2015), with any resources in or above the folder."""
    rewrites, check = {"'s": "s"}, None
    if path := _above(folder, _REWRITES):
        pairs = (line.partition("\t") for line in read_text(path).splitlines())
        rewrites |= {word.strip(): to.strip() for word, _, to in pairs if to.strip()}
    else:
        _log.warning("%s has no %s above it, so BLEU is not RNNLG's own.", name, _REWRITES)
    if path := _above(folder, _DETECT):
        match _json(path):
            case {"general": dict(quoted), "binary": dict(keywords)}:
                check = SlotCheck(list(quoted), keywords, _LEFT_OUT_OF_ERR, strict=True)
            case _:
                raise CorpusError(f"{path} lacks 'general' or 'binary'. Restore it.")
    return ActCorpus(name, parts, RNNLGTokeniser(rewrites), check, _LEFT_OUT_OF_ERR)


def _above(folder: Path, name: Path) -> Path | None:
    return next(
        (each / name for each in (folder, *folder.parents) if (each / name).is_file()), None
    )


def _without_banner(text: str) -> str:
    """Blank the comment lines at the top, so that the other lines keep their numbers."""
    return _BANNER.sub(lambda banner: "\n" * banner[0].count("\n"), text)


def _lists_rows(path: Path) -> bool:
    is_json = path.suffix.lower() == ".json" and path.is_file()
    return is_json and bool(_LIST_OF_ROWS.match(_without_banner(read_text(path))))


def _json(path: Path) -> object:
    try:
        return json.loads(_without_banner(read_text(path)))
    except (ValueError, RecursionError) as error:
        raise CorpusError(f"{path} is not valid JSON ({error}). Restore it.") from None


def _listed_rows(path: Path) -> list[Utterance]:
    listed, rows = _json(path), []
    for number, row in enumerate(listed if isinstance(listed, list) else [], 1):
        place = f"{path}, row {number}"
        match row:
            case [str(written), str(text), *rest] if all(isinstance(x, str) for x in rest):
                act = act_at(place, _STRAY_QUOTE.sub(r"\1", written))
                rows.append(Utterance(written, act, text, *rest[:1]))
            case _:
                raise CorpusError(f"{place}: write it as [act, sentence, handcrafted sentence].")
    if not rows:
        raise CorpusError(f"{path} has no list of rows.")
    return rows

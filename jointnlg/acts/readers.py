"""Reads corpora of dialogue acts (RNNLG's domains and users' tables), and word vectors."""

import hashlib
import json
import math
import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from jointnlg.acts.slot_errors import SlotCheck
from jointnlg.acts.syntax import Act, parse_act
from jointnlg.acts.templates import Tokeniser, Tokens
from jointnlg.corpora.sheets import read_rows
from jointnlg.errors import ActError, CorpusError, SettingsError, StorageError
from jointnlg.settings import suggest
from jointnlg.storage import read_text

PARTS = ("train", "valid", "test")
SPLITS = ("standard", "unseen")
_RATIO = ("train", "test", "train", "valid", "train")  # 3:1:1
_SPELLINGS = {
    **{part: part for part in PARTS},
    **{"training": "train", "validation": "valid", "val": "valid", "dev": "valid"},
}
_REWRITES, _DETECT = Path("utils/nlp/mapping.pair"), Path("resource/detect.pair")
_LEFT_OUT_OF_ERR = ("?select", "suggest")  # by the benchmark's definition; no model reads this
_BANNER = re.compile(r"\A(?:\s*#.*)*")
_STRAY_QUOTE = re.compile(r"(?<==)([^';=]+)'(?=;|\)\Z)")  # closes a value that none opened


@dataclass(frozen=True)
class Utterance:
    written: str  # the act as the corpus has it
    act: Act
    text: str
    handcrafted: str = ""


@dataclass(frozen=True)
class ActCorpus:
    name: str
    parts: Mapping[str, Sequence[Utterance]]
    tokeniser: Tokeniser = field(default_factory=lambda: Tokeniser({}, thorough=True))
    check: SlotCheck | None = None  # where the corpus says which slots count
    skipped: Sequence[str] = ()  # acts that ERR leaves out

    @cached_property
    def templates(self) -> dict[str, list[Tokens]]:
        return {
            part: [self.tokeniser.template(row.text, row.act) for row in rows]
            for part, rows in self.parts.items()
        }

    def pairs(self, part: str) -> list[tuple[Act, Tokens]]:
        return list(zip((row.act for row in self.parts[part]), self.templates[part], strict=True))

    def checksum(self, part: str) -> str:
        return _digest("\n".join(f"{row.written}\t{row.text}" for row in self.parts[part]))[:12]

    def with_unseen_acts(self) -> "ActCorpus":
        """Split 3:1:1 by abstracted act, so that no act is in two parts.

        An act is held out only if training keeps each of its features in some other act.
        """
        rows = [row for part in PARTS for row in self.parts[part]]
        acts = sorted({row.act.features for row in rows}, key=lambda act: _digest(repr(act)))
        kept = Counter(feature for act in acts for feature in act)
        part_of, held = dict.fromkeys(acts, "train"), 0
        for act in acts:
            if held < 2 * max(len(acts) // 5, 1) and all(kept[feature] > 1 for feature in act):
                kept.subtract(act)
                part_of[act], held = ("test", "valid")[held % 2], held + 1
        if held < 2:
            raise CorpusError(
                f"{self.name} has too few different acts to hold any out. Use the standard split."
            )
        return replace(self, parts=_divide(rows, lambda n: part_of[rows[n].act.features]))


def act_at(place: str, written: str) -> Act:
    try:
        return parse_act(written)
    except ActError as error:
        raise CorpusError(f"{place}: {error}") from None


def read_act_table(path: Path) -> ActCorpus:
    """Read a table with ``act`` and ``text``, and optionally ``split`` and ``handcrafted``."""
    table = read_rows(path, ("act", "text"), ("split", "handcrafted"))
    rows = [
        Utterance(
            cells["act"], act_at(row.place, cells["act"]), cells["text"], cells["handcrafted"]
        )
        for row in table
        for cells in [row.cells]
    ]
    if not any(row.cells["split"] for row in table):
        parts = _three_one_one(rows)
    else:
        for row in table:
            if (named := row.cells["split"]).lower() not in _SPELLINGS:
                raise CorpusError(f"{row.place}: unknown split {named!r}. {suggest(named, PARTS)}")
        parts = _divide(rows, lambda number: _SPELLINGS[table[number].cells["split"].lower()])
    if empty := [part for part in PARTS if not parts[part]]:
        raise CorpusError(
            f"{path} leaves the {empty[0]} split empty. "
            f"Give at least {len(_RATIO)} rows, and in a column 'split' all of {', '.join(PARTS)}."
        )
    return ActCorpus(path.name, parts)


def _three_one_one(rows: Sequence[Utterance]) -> dict[str, list[Utterance]]:
    """Split each act's rows 3:1:1. The file's order and typography do not affect the split."""
    tokeniser, by_act = Tokeniser({}), defaultdict(list)
    for number, row in enumerate(rows):
        words = tokeniser.fill(tokeniser.template(row.text, row.act), row.act)
        by_act[row.act.features].append((_digest(repr((words, row.act))), number))
    dealt = [n for act in sorted(by_act) for _, n in sorted(by_act[act])]
    part_of = {number: _RATIO[turn % len(_RATIO)] for turn, number in enumerate(dealt)}
    # Trade rows so that training has every act name and slot, however rare.
    known = Counter(f for n in dealt if part_of[n] == "train" for f in rows[n].act.features)
    for number in dealt:
        if not all(known[feature] for feature in rows[number].act.features):
            known.update(rows[number].act.features)
            spare = (n for n in dealt if part_of[n] == "train")
            other = next(
                (n for n in spare if all(known[f] > 1 for f in rows[n].act.features)), None
            )
            if other is None:
                break
            known.subtract(rows[other].act.features)
            part_of[number], part_of[other] = "train", part_of[number]
    return _divide(rows, part_of.__getitem__)


def _divide(rows: Sequence[Utterance], part_of: Callable[[int], str]) -> dict[str, list[Utterance]]:
    return {part: [row for n, row in enumerate(rows) if part_of(n) == part] for part in PARTS}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def read_rnnlg(folder: Path) -> ActCorpus:
    """Read a domain of RNNLG (Wen et al., 2015), with any resources in or above its folder."""
    parts = {part: _rows(folder / f"{part}.json") for part in PARTS}
    folder = folder.resolve()
    rewrites, check = {"'s": "s"}, None
    if path := _above(folder, _REWRITES):
        pairs = (line.partition("\t") for line in read_text(path).splitlines())
        rewrites |= {word.strip(): to.strip() for word, _, to in pairs if to.strip()}
    if path := _above(folder, _DETECT):
        match _json(path):
            case {"general": dict(quoted), "binary": dict(keywords)}:
                check = SlotCheck(list(quoted), keywords, _LEFT_OUT_OF_ERR, strict=True)
            case _:
                raise CorpusError(f"{path} lacks 'general' or 'binary'. Restore it.")
    return ActCorpus(folder.name, parts, Tokeniser(rewrites), check, _LEFT_OUT_OF_ERR)


def _above(folder: Path, name: Path) -> Path | None:
    return next(
        (each / name for each in (folder, *folder.parents) if (each / name).is_file()), None
    )


def _json(path: Path) -> object:
    text = _BANNER.sub(lambda banner: "\n" * banner[0].count("\n"), read_text(path))
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise CorpusError(f"{path} is not valid JSON ({error}). Restore it.") from None


def _rows(path: Path) -> list[Utterance]:
    if not path.is_file():
        raise CorpusError(
            f"{path.parent} has no {path.name}. Give a folder such as data/original/restaurant "
            "of an RNNLG clone, or a table with the columns 'act' and 'text'."
        )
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


def read_data(data: str | os.PathLike[str], split: str) -> ActCorpus:
    if split not in SPLITS:
        raise SettingsError(f"unknown split {split!r}. {suggest(split, SPLITS)}")
    path = Path(data)
    corpus = read_rnnlg(path) if path.is_dir() else read_act_table(path)
    return corpus.with_unseen_acts() if split == "unseen" else corpus


def read_vectors(path: Path, words: Collection[str]) -> dict[str, list[float]]:
    """Read these words' vectors from a GloVe-format file, a line at a time since it may be huge."""
    wanted, size = set(words), 0
    found: dict[str, list[float]] = {}
    try:
        with path.open("rb") as file:
            wide = file.read(2) in (b"\xff\xfe", b"\xfe\xff")
        with path.open(encoding="utf-16" if wide else "utf-8-sig", errors="replace") as file:
            for number, line in enumerate(file, 1):
                word, *rest = line.replace("\t", " ").strip("\n ").split(" ", 1)
                if not rest or (not size and word.isdigit() and rest[0].isdigit()):
                    continue  # an empty line, or word2vec's header
                size = size or len(rest[0].split())
                if word in wanted and word not in found:
                    cells = rest[0].split()
                    if len(cells) <= size or _is_number(cells[0]):  # else the word has a space
                        found[word] = _vector(f"{path}, line {number}", cells, size)
    except OSError as error:
        raise StorageError(f"cannot read {path}: {error.strerror}. Check `vectors`.") from None
    if not found:
        raise CorpusError(
            f"{path} has a vector for no word of the corpus. "
            "Give a text file with a word and its numbers on each line."
        )
    return found


def _is_number(cell: str) -> bool:
    try:
        return math.isfinite(float(cell))
    except ValueError:
        return False


def _vector(place: str, cells: list[str], size: int) -> list[float]:
    if len(cells) != size or not all(map(_is_number, cells)):
        raise CorpusError(f"{place}: the word must be followed by {size} numbers, as in line 1.")
    return [*map(float, cells)]

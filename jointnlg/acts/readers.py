"""Corpora of dialogue acts: the records, a user's table, and the ways to split them."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from jointnlg.acts.slot_errors import SlotCheck
from jointnlg.acts.syntax import Act, parse_act
from jointnlg.acts.templates import Tokeniser, Tokens
from jointnlg.corpora.sheets import read_rows
from jointnlg.errors import ActError, CorpusError
from jointnlg.settings import suggest

PARTS = ("train", "valid", "test")
SPLITS = ("standard", "unseen")
_RATIO = ("train", "test", "train", "valid", "train")  # 3:1:1
_SPELLINGS = {
    **{part: part for part in PARTS},
    **{"training": "train", "validation": "valid", "val": "valid", "dev": "valid"},
}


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
    """The columns ``act`` and ``text``, and optionally ``split`` and ``handcrafted``."""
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
    """Each act's rows are dealt out in turn. How the file is ordered or typed changes nothing."""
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

"""A corpus of dialogue acts, and how its rows are divided for training, validation and testing."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product

from jointnlg.acts.alignment import aligned, paraphrased_slots, reusable
from jointnlg.acts.lists import itemised, list_slots
from jointnlg.acts.slot_errors import SlotCheck
from jointnlg.acts.syntax import Act
from jointnlg.acts.templates import Pairs, RNNLGTokeniser, Tokeniser, Tokens, without_final_mark
from jointnlg.core.errors import CorpusError

PARTS = ("train", "valid", "test")
UNDIVIDED = "all"  # the one part of a table that names no splits
_RATIO = ("train", "test", "train", "valid", "train")  # 3:1:1
_FOR_VALIDATION = 0.1  # of the training rows, where there is no validation split


@dataclass(frozen=True)
class Utterance:
    """One row of a corpus."""

    written: str  # the act as the corpus has it
    act: Act
    text: str
    handcrafted: str = ""


Parts = dict[str, list[Utterance]]


@dataclass(frozen=True)
class ActCorpus:
    """Rows by part, of which any may be empty, and the rules by which they are read and scored."""

    name: str
    parts: Mapping[str, Sequence[Utterance]]
    tokeniser: Tokeniser = field(default_factory=lambda: Tokeniser({}, thorough=True))
    check: SlotCheck | None = None  # where the corpus says which slots count
    skipped: Sequence[str] = ()  # acts that ERR leaves out
    _aligned: dict[str, Pairs] = field(default_factory=dict, init=False, repr=False, compare=False)
    _reusable: dict[str, Pairs] = field(default_factory=dict, init=False, repr=False, compare=False)

    @property
    def is_rnnlg(self) -> bool:
        """Say whether RNNLG's protocol applies."""
        return isinstance(self.tokeniser, RNNLGTokeniser)

    @cached_property
    def lists_its_slots(self) -> bool:
        """Say whether the corpus demands a copy of every value that varies, as RNNLG does."""
        values = defaultdict(set)
        for row in self.rows if self.check else ():
            for key, some in row.act.values.items():
                values[key].update(some)
        listed = {*self.check.quoted, *self.check.keywords} if self.check else ()
        return bool(listed) and all(key in listed or len(x) == 1 for key, x in values.items())

    @property
    def rows(self) -> list[Utterance]:
        """Return the rows of all parts."""
        return [row for rows in self.parts.values() for row in rows]

    @cached_property
    def lists(self) -> list[str]:
        """Return the slots that hold lists, by the training split if there is one."""
        rows = () if self.is_rnnlg else self.parts["train"] or self.rows
        return list_slots((row.act, row.text) for row in rows)

    def align(self, act: Act, text: str) -> tuple[Act, Tokens]:
        """Return the act, itemised and with its unquoted values worded, and the text's template."""
        return aligned(self.tokeniser, itemised(act, self.lists), text)

    def aligned(self, part: str) -> Pairs:
        """Return ``align`` of each row of a part."""
        if part not in self._aligned:
            self._aligned[part] = [self.align(row.act, row.text) for row in self.parts[part]]
        return self._aligned[part]

    def reusable(self, part: str) -> Pairs:
        """Return the aligned rows in a form whose templates hold for any other copied values."""
        if part not in self._reusable and self.lists_its_slots:
            self._reusable[part] = self.pairs(part)
        if part not in self._reusable:
            paraphrased = paraphrased_slots(self.aligned("train"))
            self._reusable[part] = [
                reusable(self.tokeniser, act, row.text, template, paraphrased)
                for row, (act, template) in zip(self.parts[part], self.aligned(part), strict=True)
            ]
        return self._reusable[part]

    def pairs(self, part: str) -> Pairs:
        """Return each row's itemised act, with no value worded, and its template."""
        rows = zip(self.parts[part], self.aligned(part), strict=True)
        return [(itemised(row.act, self.lists), template) for row, (_, template) in rows]

    def checksum(self, part: str) -> str:
        """Return a short digest of a part's rows."""
        return digest("\n".join(f"{row.written}\t{row.text}" for row in self.parts[part]))[:12]

    def require(self, part: str) -> None:
        """Refuse a corpus that has no rows in this part."""
        if not self.parts[part]:
            raise CorpusError(
                f"{self.name} leaves the {part} split empty. Give a table of at least "
                f"{len(_RATIO)} rows without a column 'split', rows with {part!r} in that column, "
                f"or a folder with a file whose name begins with {part!r}."
            )

    def with_unseen_acts(self) -> "ActCorpus":
        """Split 3:1:1 by abstracted act, so that no act is in two parts.

        An act is held out only if training keeps each of its features in some other act.
        """
        rows = self.rows
        acts = sorted({row.act.features for row in rows}, key=lambda act: digest(repr(act)))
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
        return replace(self, parts=divide(rows, lambda n: part_of[rows[n].act.features]))


def three_one_one(rows: Sequence[Utterance]) -> Parts:
    """Split each act's rows 3:1:1. The file's order and typography do not affect the split."""
    tokeniser, by_act = Tokeniser({}), defaultdict(list)
    for number, row in enumerate(rows):
        words = tokeniser.fill(without_final_mark(tokeniser.template(row.text, row.act)), row.act)
        by_act[row.act.features].append((digest(repr((words, row.act))), number))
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
    return divide(rows, part_of.__getitem__)


def with_validation(rows: Sequence[Utterance]) -> Parts:
    """Hold out a tenth of some training rows for validation, whatever their order.

    An act's rows go together, and only if training keeps its features and its unquoted values.
    Acts whose very combination of these is kept go first.
    """
    sizes, needs = Counter(row.act for row in rows), defaultdict[Act, set[str]](set)
    for row in rows:
        unquoted = (s for s in row.act.slots if str(s.value).lower() not in row.text.lower())
        needs[row.act].update(row.act.features, (slot.meaning for slot in unquoted))
    kept = Counter(need for each in needs.values() for need in (*each, frozenset(each)))
    held, room = set(), max(_FOR_VALIDATION * len(rows), 1)
    for twins, act in product((1, 0), sorted(sizes, key=lambda act: digest(repr(act)))):
        is_spare = kept[frozenset(needs[act])] > twins and all(kept[x] > 1 for x in needs[act])
        if room > 0 and is_spare and act not in held:
            kept.subtract([*needs[act], frozenset(needs[act])])
            held.add(act)
            room -= sizes[act]
    return divide(rows, lambda number: "valid" if rows[number].act in held else "train")


def divide(rows: Sequence[Utterance], part_of: Callable[[int], str]) -> Parts:
    """Return the rows by part, given the part of each row's number."""
    return {part: [row for n, row in enumerate(rows) if part_of(n) == part] for part in PARTS}


def digest(text: str) -> str:
    """Return the SHA-256 of a text, in hexadecimal."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()

"""Keeps the rows that a model learnt from out of its tests, however its table changes later."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from jointnlg.acts.corpus import PARTS, UNDIVIDED, ActCorpus, Parts, Utterance, digest
from jointnlg.acts.readers import divided
from jointnlg.core.errors import CorpusError

_DIGITS = 12  # of a hash
_log = logging.getLogger("jointnlg")


class RowHash(NamedTuple):
    """Identifies a row, whatever its case, spacing, punctuation or order of slots."""

    act: str  # Under the split "unseen" it is the abstracted act's.
    sentence: str

    @classmethod
    def of(cls, row: Utterance, split: str) -> "RowHash":
        act = row.act
        meaning = act.features if split == "unseen" else (*act.names, *sorted(act.meanings))
        return cls(_hash("=".join(meaning)), _hash(row.text))


def _hash(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text).casefold()
    kept = (each for each in folded if unicodedata.category(each)[0] not in "PZC")
    return digest("".join(kept))[:_DIGITS]


@dataclass(frozen=True)
class RowHashes:
    """The rows of each part, as they were when a model was trained."""

    train: Sequence[RowHash]
    valid: Sequence[RowHash]
    test: Sequence[RowHash]

    @classmethod
    def of(cls, corpus: ActCorpus, split: str) -> "RowHashes":
        """Hash the rows of a corpus that has been divided."""
        return cls(*([RowHash.of(row, split) for row in corpus.parts[part]] for part in PARTS))

    def held_out(self, published: ActCorpus, split: str, part: str) -> tuple[ActCorpus, int]:
        """Divide a corpus so that one part has only rows that the model did not learn from.

        Args:
            published: The corpus as it is now, with the parts that it names.
            split: The split under which the model was trained.
            part: The part to be scored. Validation rows are kept out of "test" too.

        Returns:
            The corpus, and the number of rows that were left out of that part.
        """
        hashes = {row: RowHash.of(row, split) for row in published.rows}
        present = [hashes[row] for row in published.rows]
        learnt = {*self.train, *self.valid} if part == "test" else {*self.train}
        is_named = split == "standard" and UNDIVIDED not in published.parts
        if is_named:
            parts = dict(divided(published, split).parts)
        else:
            parts = dict(self._dealt_as_before(published.rows, present, part))
        barred = learnt | self._possible_edits(present, learnt, is_named)
        if split == "unseen":
            known_acts = {each.act for each in learnt}
            barred |= {each for each in present if each.act in known_acts}
        # A third of RNNLG's test rows are worded like a training row, and its figures count them.
        allowed = Counter(self._by_part[part] if is_named and published.is_rnnlg else ())
        kept = []
        for row in parts[part]:
            if hashes[row] not in barred or allowed[hashes[row]] > 0:
                allowed[hashes[row]] -= 1
                kept.append(row)
        return replace(published, parts=parts | {part: kept}), len(parts[part]) - len(kept)

    @property
    def _by_part(self) -> dict[str, Sequence[RowHash]]:
        return {"train": self.train, "valid": self.valid, "test": self.test}

    @property
    def _all(self) -> list[RowHash]:
        return [*self.train, *self.valid, *self.test]

    def _is_own_table(self, present: Sequence[RowHash]) -> bool:
        """Say whether half of the acts, or half of the sentences, are still there."""
        before = self._all
        acts = Counter(x.act for x in before) & Counter(x.act for x in present)
        sentences = Counter(x.sentence for x in before) & Counter(x.sentence for x in present)
        return 2 * max(acts.total(), sentences.total()) >= len(before)

    def _dealt_as_before(
        self, rows: Sequence[Utterance], present: Sequence[RowHash], scored: str
    ) -> Parts:
        """Put each row back in its part, and new rows in the test. Another table is all scored."""
        parts: Parts = {part: [] for part in PARTS}
        if not self._is_own_table(present):
            return parts | {scored: list(rows)}
        places = {part: Counter(hashes) for part, hashes in self._by_part.items()}
        for row, hashed in zip(rows, present, strict=True):
            part = next((each for each in PARTS if places[each][hashed] > 0), "test")
            places[part][hashed] -= 1
            parts[part].append(row)
        return parts

    def _possible_edits(
        self, present: Sequence[RowHash], learnt: set[RowHash], is_named: bool
    ) -> set[RowHash]:
        """Return the new rows that may be edited forms of learnt rows that are gone.

        In the model's own table any new row may be one, unless the table assigns it to a part.
        Otherwise it must share its act or its sentence with a row that is gone.
        """
        new, gone = {*present} - {*self._all}, learnt - {*present}
        is_own = self._is_own_table(present)
        if not gone or (gone == learnt and not is_own):
            return set()
        if is_own and not is_named:
            return new
        acts, sentences = {each.act for each in gone}, {each.sentence for each in gone}
        return {each for each in new if each.act in acts or each.sentence in sentences}


def for_testing(hashes: RowHashes, published: ActCorpus, split: str, part: str) -> ActCorpus:
    """Return ``hashes.held_out``, with a note of what it left out. An empty part is refused."""
    corpus, left_out = hashes.held_out(published, split, part)
    if left_out and not corpus.parts[part]:
        raise CorpusError(
            f"{corpus.name} has no {part} row that is new to the model: all {left_out} repeat a "
            "row that it was trained or validated on, or may be edits of one. Remove repeated "
            f"rows and train again, or mark new rows with {part!r} in a column 'split'."
        )
    corpus.require(part)
    if left_out:
        _log.warning(
            "Left out of the %s split of %s: %d rows that repeat a row which the model was "
            "trained or validated on, or may be edits of one.",
            part,
            corpus.name,
            left_out,
        )
    return corpus

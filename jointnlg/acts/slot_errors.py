"""Slot errors: equation 15 of the 2015 paper, with keywords for the yes/no slots."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from jointnlg.acts.syntax import REQUESTED, Act
from jointnlg.acts.templates import Tokens, slot_token


@dataclass(frozen=True)
class SlotCheck:
    quoted: Sequence[str]  # the slots whose tokens are counted
    keywords: Mapping[str, Sequence[str]]  # by yes/no slot, the words that mention it
    skipped: Sequence[str] = ()  # acts that are left out
    # The benchmark wants a keyword for every value of a slot, and none for a requested slot.
    strict: bool = False

    def count(self, template: Tokens, act: Act) -> tuple[int, int]:
        """Missing and redundant slots (p + q), and the slots that count (N)."""
        if act.name in self.skipped:
            return 0, 0
        said, errors, slots = Counter(template), 0, 0
        for key in self.quoted:
            wanted = len(act.values.get(key, ()))
            errors += abs(said[slot_token(key)] - wanted)
            slots += wanted
        for key, words in self.keywords.items():
            closed = [slot.closed for slot in act.slots if slot.key == key and slot.closed]
            wanted = len(closed) - closed.count(REQUESTED)
            least, most = (wanted, wanted) if self.strict else (min(wanted, 1), len(closed))
            mentions = sum(said[word] for word in words)
            errors += max(least - mentions, mentions - most, 0)
            slots += wanted
        return errors, slots

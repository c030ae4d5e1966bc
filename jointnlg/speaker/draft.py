"""What the composer has decided so far, and the utterance that it makes of that."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from jointnlg.language.commands import Command
from jointnlg.language.grammar import ABSENT, Tags, Wording
from jointnlg.language.speaking import FIRST, Instruction
from jointnlg.world.grid import Pose


class Utterance(NamedTuple):
    """A finished instruction, with the decisions and the situation behind it.

    Game logs store it by position, so a new field goes at the end and has a default.
    """

    instruction: Instruction  # its wording is empty for words outside the grammar
    command: Command  # what it tells the follower to do
    start: Pose
    end: Pose  # where it is meant to lead
    level: str
    detail: str  # what content selection asked for
    given: Tags  # what the wording delivers
    readings: str
    need: str
    repair: str
    repeated: float | None  # the share of its words that were said lately

    @property
    def words(self) -> str:
        return self.command.words

    @property
    def navigates(self) -> bool:
        return self.level in ("low", "high")


@dataclass(slots=True)
class Draft:
    """All that the composer knows besides the game."""

    pose: Pose  # where the follower should be by now
    visited: frozenset[int]
    heeded: frozenset[int]
    decision: str = "move"  # the one that is due
    trouble: str = ABSENT
    failures: int = 0  # turns in a row
    failed: Utterance | None = None
    repair: str = ABSENT
    left: int = 0  # instructions still to finish in this turn
    join: str = FIRST
    level: str = ABSENT
    type: str = ABSENT
    detail: str = ABSENT
    wording: Wording = ()
    recent: tuple[tuple[str, ...], ...] = ()  # the words of the last few instructions
    again: tuple[str, str] | None = None  # the last instruction's type and bearing
    last_verb: str = ABSENT
    last_given: str = ABSENT
    last_type: str = ""
    clauses: int = 0  # of the sentence so far
    links: tuple[str, ...] = ()  # "and" and "then", if the sentence has them so far
    told: str = ""  # how the last instruction led to the goal: "to" it by name, "towards" or "up"
    opened: Pose | None = None  # where the follower stood when the turn began
    # These describe the instruction in hand.
    due: str = "move"  # the decision or the constituent that comes next
    readings: str = "one"  # what a bare instruction would leave open
    need: str = "low"
    given: str = ABSENT  # the detail in the words so far
    recent_words: frozenset[str] = frozenset()
    length: int = 0  # in words so far
    echoed: int = 0  # how many of those are recent words

    def count(self, words: Sequence[str]) -> None:
        """Add words to the instruction in hand."""
        self.length += len(words)
        for word in words:
            self.echoed += word in self.recent_words

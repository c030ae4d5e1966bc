"""What the composer has decided so far, and what it makes."""

from dataclasses import dataclass
from typing import NamedTuple

from jointnlg.language.commands import Command
from jointnlg.language.grammar import ABSENT, NO_TAGS, Tags, Wording
from jointnlg.language.speaking import FIRST, Instruction
from jointnlg.world.grid import Pose


class Utterance(NamedTuple):
    """A finished instruction, with the decisions and the situation behind it."""

    instruction: Instruction
    command: Command  # what its words parse to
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
    decision: str = "move"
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
    tags: Tags = NO_TAGS
    words: tuple[str, ...] = ()  # of the instruction so far
    recent: tuple[tuple[str, ...], ...] = ()  # the words of the last few
    again: tuple[str, str] | None = None
    last_verb: str = ABSENT
    last_given: str = ABSENT

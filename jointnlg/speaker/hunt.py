"""The composer's two further decisions in a treasure hunt.

Before an instruction come [warning], where there is an alarm that the follower has not been told
of, and [reference], where the button or the trophy that is due is in view.
"""

from dataclasses import replace

from jointnlg.follower.readings import readings
from jointnlg.game.hunt import Hunt
from jointnlg.language.commands import Command
from jointnlg.language.grammar import ABSENT, REFERENCES
from jointnlg.speaker.composer import Composer
from jointnlg.speaker.content import option
from jointnlg.speaker.draft import Utterance
from jointnlg.speaker.referring import CLOSER, REFER, reference
from jointnlg.speaker.vocabulary import SAY
from jointnlg.world.grid import Pose, position
from jointnlg.world.view import View

WARN = "warn"
_NEAR = 2  # steps


class HuntComposer(Composer):
    game: Hunt

    def _survey(self) -> None:
        super()._survey()
        self._referring, self._settled_by = None, "out of sight"
        if found := reference(self.view, self.game.goal):
            self._referring, self.situation.options[found[0]], self._settled_by = found
            self.situation.levels[found[0]] = REFER
        self._hazards = self.view.alarms - self.draft.heeded
        if self._hazards:
            self.situation.options[WARN] = option(WARN, {}, {})

    def _opening(self) -> str:
        return "warning" if self._hazards else self._after_warning()

    def _after_warning(self) -> str:
        return "reference" if self._referring in self._types(self.draft.repair) else "level"

    def _choices(self, decision: str) -> tuple[str, ...]:
        if decision == "warning":
            return ("silent", WARN)
        if decision == "reference":
            kind = str(self._referring)
            possible = self.vocabulary.details(kind, self.situation.options[kind].facts)
            closer = (CLOSER,) if self._choices("level") else ()
            return (*(name for name in REFERENCES if name in possible), *closer)
        return tuple([choice for choice in super()._choices(decision) if choice != REFER])

    def _decide(self, decision: str, choice: str) -> None:
        draft = self.draft
        if decision == "warning" and choice == WARN:
            draft.type, draft.decision = WARN, SAY
        elif decision == "warning":
            draft.decision = self._after_warning()
        elif decision == "reference" and choice == CLOSER:
            draft.decision = "level"
        elif decision == "reference":
            draft.level, draft.type = REFER, str(self._referring)
            draft.detail, draft.decision = choice, SAY
        else:
            return super()._decide(decision, choice)
        return self._refresh()

    def _meant_end(self, meaning: Command) -> Pose:
        """The speaker means no step onto an alarm, whether or not it has warned of it."""
        world, draft = self.game.world, self.draft
        if meaning.action == "use":
            return Pose(self.game.goal, world.controls[self.game.goal].wall)
        wary = View(world, draft.pose, draft.visited, world.alarms) if world.alarms else self.view
        ways = readings(meaning, wary, True) or [""]
        return self._best([world.walk(draft.pose, wary.short_of_alarms(way)) for way in ways])

    def _finish(self, said: Utterance) -> Utterance:
        draft = self.draft
        if said.instruction.type != WARN:
            return super()._finish(said)
        kept = replace(draft)  # a warning is not one of the turn's instructions, nor its repair
        said = super()._finish(said)
        draft.left, draft.failed, draft.repair = kept.left, kept.failed, kept.repair
        draft.again, draft.heeded = kept.again, draft.heeded | self._hazards
        return said

    def _ends_turn(self, said: Utterance) -> bool:
        return said.level == REFER

    def observe(self) -> tuple[str, ...]:
        x, y = position(self.draft.pose.cell)
        steps = (abs(x - a) + abs(y - b) for a, b in map(position, self._hazards))
        nearest = min(steps, default=None)
        return (
            *super().observe(),
            self._settled_by,
            "some" if 0 < self.game.entered < len(self.game.puzzle.code) else "none",
            ABSENT if nearest is None else "near" if nearest <= _NEAR else "far",
        )

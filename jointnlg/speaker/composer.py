"""From decisions to words, one decision at a time.

A turn is: move, [repair], count, and then for each instruction [join], level, type, detail and
its constituents. The composer offers what is grammatical and true, and leaves the rest to choice.
It plans a turn's later instructions from where the earlier ones are meant to lead.
"""

from functools import cache
from operator import getitem

import numpy as np
from pydantic import TypeAdapter

from jointnlg.dialogue.simulation import Simulation
from jointnlg.follower.readings import rank_of, readings
from jointnlg.game.navigation import Game
from jointnlg.language.commands import Command, command
from jointnlg.language.grammar import ABSENT, NO_TAGS, SLOT, contents_of
from jointnlg.language.numbers import ORDINALS
from jointnlg.language.parsing import Parser
from jointnlg.language.speaking import FIRST, JOINS, Instruction
from jointnlg.metrics.alignment import repeated_share
from jointnlg.speaker.content import SEVERAL, Situation, need_of
from jointnlg.speaker.draft import Draft, Utterance
from jointnlg.speaker.vocabulary import SAY, GrammarState, given
from jointnlg.storage import Json
from jointnlg.world.grid import Pose

_JOIN_WORDS = {name: tuple(words.lower().strip(",. ").split()) for name, words in JOINS.items()}
_FEW = {1: "1", 2: "2"}


class Composer:
    """``menu`` holds what may be chosen next, and ``state`` the numbers of what ``observe`` gives.

    Between two instructions, only the parts of ``state`` that a choice changes are written.
    """

    def __init__(self, simulation: Simulation, game: Game, familiar: bool, parser: Parser) -> None:
        self.grammar, self.vocabulary, self.parser = (
            simulation.grammar,
            simulation.vocabulary,
            parser,
        )
        self.settings, self.game, self.familiar = simulation.settings, game, familiar
        self._columns, self._numbers = self.vocabulary.column, self.vocabulary.value_number
        self._needs = _needs(self.settings.high_need, familiar)
        self.draft = Draft(game.pose, game.visited, game.heeded)
        self._look()

    def begin_turn(self, trouble: str, failed: Utterance | None) -> None:
        """Take note of where the follower really is, and of what went wrong if anything did."""
        draft, game = self.draft, self.game
        draft.pose, draft.visited, draft.heeded = game.pose, game.visited, game.heeded
        draft.trouble, draft.failed = trouble, failed
        draft.failures = draft.failures + 1 if failed else 0
        if failed:
            draft.again, draft.last_verb = None, failed.instruction.wording[0]
            draft.last_given = given(failed.given)
        draft.decision, draft.repair, draft.join, draft.type = "move", ABSENT, FIRST, ABSENT
        self._look()

    def continue_turn(self) -> None:
        self.draft.decision = "join"
        self._look()

    def _survey(self) -> None:
        game, draft = self.game, self.draft
        self.view = game.view_from(draft.pose, draft.visited, draft.heeded)
        goal_room = game.world.area(game.goal).name
        self.situation = Situation(self.view, game.route(draft.pose), goal_room, draft.again)

    def _look(self) -> None:
        self._survey()
        self._recent = set[str]().union(*self.draft.recent)
        self.point: GrammarState | None = None  # while an instruction is being worded
        self._refresh()

    def _refresh(self) -> None:
        self._assess()
        self._offer()
        self.state = np.fromiter(map(getitem, self._numbers.values(), self.observe()), np.int64)

    def _assess(self) -> None:
        """The readings are those of the leg's landmark, until a decision picks something else."""
        draft, situation = self.draft, self.situation
        if draft.decision in ("detail", SAY):
            self.option = situation.option(draft.type)
            self.readings = self.option.readings
        elif draft.level != "low":
            self.readings = situation.readings
        else:
            walks = "straight" in situation.levels
            self.readings = situation.option("straight").readings if walks else "one"
        self.need = self._needs[draft.failed is not None, self.readings in SEVERAL]

    def _offer(self) -> None:
        draft = self.draft
        if draft.decision != SAY:
            self.menu = self.vocabulary.fixed.get(draft.decision) or self.vocabulary.menu(
                draft.decision, self._choices(draft.decision)
            )
            return
        enforced = draft.detail if self.settings.enforce_detail else None
        self.point = self.vocabulary.point(
            draft.type, len(draft.wording), draft.tags, self.option.facts, enforced
        )
        assert self.point.menu is not None
        self.menu = self.point.menu

    def _types(self, repair: str) -> dict[str, str]:
        """The types on offer, with their levels. A repair binds only a turn's first instruction."""
        levels, failed = self.situation.levels, self.draft.failed
        if failed is None or repair == ABSENT:
            return levels
        if repair == "switch":
            return {name: level for name, level in levels.items() if level != failed.level}
        return {name: level for name, level in levels.items() if name == failed.instruction.type}

    def _repairs(self) -> tuple[str, ...]:
        failed = self.draft.failed
        if failed is None:
            return ()
        repeat = ("repeat",) if failed.start == self.draft.pose else ()
        return (*repeat, *(kind for kind in ("paraphrase", "switch") if self._types(kind)))

    def _choices(self, decision: str) -> tuple[str, ...]:
        draft = self.draft
        if decision == "detail":
            return self.vocabulary.details(draft.type, self.option.facts)
        if decision == "type":
            return tuple([n for n, at in self._types(draft.repair).items() if at == draft.level])
        if decision == "level":
            return tuple(sorted({*self._types(draft.repair).values()}, reverse=True))
        if decision == "move":
            return ("navigate", "repair") if draft.failed and self._repairs() else ("navigate",)
        return self._repairs()

    def choose(self, choice: str) -> Utterance | None:
        """Take one of the menu's choices. Once it gives an instruction, go on or begin a turn."""
        draft, point = self.draft, self.point
        if point is None:
            if choice != "repeat" or draft.failed is None:
                self._decide(draft.decision, choice)
                return None
            draft.repair, draft.decision, draft.left = choice, "count", 1
            return self._finish(self._again(draft.failed))
        self.point = point = point.onward.get(choice) or self.vocabulary.after(point, choice)
        draft.tags, draft.wording = point.tags, (*draft.wording, choice)
        if point.menu is None:
            return self._finish(self._word())
        self.menu = point.menu
        self.state[0] = point.number
        if len(draft.wording) == 1:
            self._show("last_verb", ABSENT)
        if choice != ABSENT:
            words = choice.format_map(self.option.values) if "{" in choice else choice
            draft.words += tuple(words.split())
            if point.given != ABSENT:
                self._show("given", point.given)
            if draft.recent:
                self._show("echo", self._echo())
        return None

    def _show(self, variable: str, value: str) -> None:
        self.state[self._columns[variable]] = self._numbers[variable][value]

    def _decide(self, decision: str, choice: str) -> None:
        draft = self.draft
        if decision == "move":
            draft.decision = "repair" if choice == "repair" else "count"
        elif decision == "repair":
            draft.repair, draft.decision = choice, "count"
        elif decision == "count":
            draft.left, draft.decision = int(choice), self._opening()
        elif decision == "join":
            draft.join, draft.decision, draft.words = choice, self._opening(), _JOIN_WORDS[choice]
            self._show("echo", self._echo())
        elif decision == "level":
            draft.level, draft.decision = choice, "type"
        elif decision == "type":
            draft.type, draft.decision = choice, "detail"
        else:
            draft.detail, draft.decision = choice, SAY
            self._show("last_verb", draft.last_verb)
        if decision != "move":
            self._show("left" if decision == "count" else decision, choice)
        if decision == "type" or choice == "low":
            before = self.readings
            self._assess()
            if self.readings != before:
                self._show("readings", self.readings)
                self._show("need", self.need)
        self._offer()
        self._show("decision", self.point.name if self.point else draft.decision)

    def _opening(self) -> str:
        """The first decision of an instruction."""
        return "level"

    def _meant_end(self, meaning: Command) -> Pose:
        walk, pose = self.game.world.walk, self.draft.pose
        return self._best([walk(pose, way) for way in readings(meaning, self.view, True)])

    def _best(self, ends: list[Pose]) -> Pose:
        route = self.game.route
        return ends[0] if len(ends) == 1 else min(ends, key=lambda end: route(end).remaining)

    def _ends_turn(self, said: Utterance) -> bool:
        return said.end.cell == self.game.goal

    def _repeated(self, words: str, join: str) -> float | None:
        self._words = (*_JOIN_WORDS.get(join, ()), *words.split())
        return repeated_share(self._words, self._recent) if self.draft.recent else None

    def _again(self, failed: Utterance) -> Utterance:
        return failed._replace(
            instruction=failed.instruction._replace(join=FIRST),
            command=failed.command._replace(join=FIRST),
            need=self.need,
            repair="repeat",
            repeated=self._repeated(failed.words, FIRST),
        )

    def _word(self) -> Utterance:
        draft, option = self.draft, self.option
        values = {slot: str(option.values[slot]) for slot in SLOT.findall("".join(draft.wording))}
        instruction = Instruction(draft.type, draft.wording, values, draft.join)
        meaning = command(instruction, self.parser, draft.tags)
        if "ordinal" in values and option.referent and meaning.until:
            rank = rank_of(option.referent, meaning.until, self.view) or 1
            values["ordinal"] = ORDINALS[rank - 1]
            meaning = command(instruction, self.parser, draft.tags)
        return Utterance(
            instruction,
            meaning,
            draft.pose,
            self._meant_end(meaning),
            draft.level,
            draft.detail,
            contents_of(draft.tags),
            self.readings,
            self.need,
            draft.repair,
            self._repeated(meaning.words, draft.join),
        )

    def _finish(self, said: Utterance) -> Utterance:
        draft, instruction = self.draft, said.instruction
        draft.recent = (*draft.recent, self._words)[-self.settings.reward.cas_memory :]
        draft.again = (instruction.type, self.situation.bearing)
        draft.last_verb, draft.last_given = instruction.wording[0], given(said.given)
        draft.pose, draft.visited = said.end, self.game.visiting(draft.visited, said.end)
        draft.left = 0 if self._ends_turn(said) else draft.left - 1
        draft.failed, draft.repair, draft.level, draft.detail = None, ABSENT, ABSENT, ABSENT
        draft.wording, draft.tags, draft.words = (), NO_TAGS, ()
        return said

    def _echo(self) -> str:
        if not self.draft.recent:
            return "no history"
        share = repeated_share(self.draft.words, self._recent) if self.draft.words else 0.5
        return "low" if share < 0.4 else "high" if share > 0.6 else "half"

    def observe(self) -> tuple[str, ...]:
        """The value of each of the vocabulary's variables."""
        game, draft, route = self.game, self.draft, self.situation.route
        # The turn in hand counts as spare until it is over.
        spare = game.limit - game.turns + (draft.decision != "move") - route.legs
        return (
            self.point.name if self.point else draft.decision,
            "yes" if self.familiar else "no",
            draft.trouble,
            "2+" if draft.failures > 1 else "01"[draft.failures],
            route.leg,
            _FEW.get(route.legs, "3+"),
            ("ahead", "side", "behind", "side")[(route.heading - draft.pose.heading) % 4],
            _FEW.get(route.effort, "3+"),
            "short" if spare < 0 else "even" if spare < 2 else "ample",
            self.readings,
            self.need,
            draft.repair,
            draft.level,
            draft.type,
            draft.detail,
            str(draft.left),
            draft.join,
            "first" if draft.join == FIRST and draft.decision != "join" else "later",
            given(draft.tags),
            draft.last_given,
            draft.last_verb if self.point and not draft.wording else ABSENT,
            self._echo(),
        )

    def to_json(self) -> Json:
        return dict(_adapter().dump_python(self.draft, mode="json"))

    def restore(self, body: Json, look: bool = True) -> None:
        """A draft whose turn is complete has nothing to look at."""
        self.draft = _adapter().validate_python(body)
        if look:
            self._look()


@cache
def _needs(causes: tuple[str, ...], familiar: bool) -> dict[tuple[bool, bool], str]:
    """By whether the last turn failed, and whether there are several readings."""
    cases = [(failed, several) for failed in (False, True) for several in (False, True)]
    return {case: need_of(causes, familiar, *case) for case in cases}


@cache
def _adapter() -> TypeAdapter[Draft]:
    return TypeAdapter(Draft)

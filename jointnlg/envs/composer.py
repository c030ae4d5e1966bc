"""From decisions to words, one decision at a time.

A turn is: move, [repair], count, and then for each instruction [join], level, type, detail and
its constituents. The composer offers what is grammatical and true, and leaves the rest to choice.
It plans a turn's later instructions from where the earlier ones are meant to lead.
"""

from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from pydantic import TypeAdapter

from jointnlg.envs.content import SEVERAL, Option, Situation, need_of
from jointnlg.envs.decisions import COUNTS, SAY, Menu
from jointnlg.envs.game import Game
from jointnlg.envs.readings import rank_of, readings
from jointnlg.envs.simulation import Simulation
from jointnlg.envs.view import View
from jointnlg.envs.world import Pose
from jointnlg.language.commands import Command, command
from jointnlg.language.numbers import ORDINALS
from jointnlg.language.parsing import Parser
from jointnlg.language.space import (
    ABSENT,
    CONTENTS,
    NO_TAGS,
    Tags,
    Wording,
    contents_of,
)
from jointnlg.language.speaking import FIRST, JOINS, Instruction, speak
from jointnlg.metrics.alignment import repeated_share
from jointnlg.storage import Json

_JOIN_WORDS = {name: words.lower().strip(",. ").split() for name, words in JOINS.items()}


class Said(NamedTuple):
    """A finished instruction, with the decisions and the situation behind it."""

    instruction: Instruction
    words: str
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
    failed: Said | None = None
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


@cache
def _given(tags: Tags) -> str:
    found = contents_of(tags)
    return next(iter(found)) if len(found) == 1 else "name" if "name" in found else "both"


class Composer:
    def __init__(self, simulation: Simulation, game: Game, familiar: bool, parser: Parser) -> None:
        self.parser = parser
        self.space, self.vocabulary = simulation.space, simulation.vocabulary
        self.settings, self.game, self.familiar = simulation.settings, game, familiar
        self.draft = Draft(game.pose, game.visited, game.heeded)
        self._look()

    def begin_turn(self, trouble: str, failed: Said | None) -> None:
        """Take note of where the follower really is, and of what went wrong if anything did."""
        draft = self.draft
        draft.pose, draft.visited, draft.heeded = (
            self.game.pose,
            self.game.visited,
            self.game.heeded,
        )
        draft.trouble, draft.failed = trouble, failed
        draft.failures = draft.failures + 1 if failed else 0
        if failed:
            draft.again, draft.last_verb = None, failed.instruction.wording[0]
            draft.last_given = _given(failed.given)
        draft.decision, draft.repair, draft.join, draft.type = "move", ABSENT, FIRST, ABSENT
        self._look()

    def continue_turn(self) -> None:
        self.draft.decision = "join"
        self._look()

    def _survey(self) -> None:
        game, draft = self.game, self.draft
        self.view = View(game.world, draft.pose, draft.visited, draft.heeded)
        goal_room = game.world.area(game.goal).name
        self.situation = Situation(self.view, game.route(draft.pose), goal_room, draft.again)

    def _look(self) -> None:
        game, draft = self.game, self.draft
        self._survey()
        self._recent = {word for words in draft.recent for word in words}
        route = self.situation.route
        # The turn in hand counts as spare until it is over.
        spare = game.limit - game.turns + (draft.decision != "move") - route.legs
        self._surroundings = (
            "yes" if self.familiar else "no",
            draft.trouble,
            ("0", "1", "2+")[min(draft.failures, 2)],
            route.leg,
            ("1", "2", "3+")[min(route.legs, 3) - 1],
            ("ahead", "side", "behind", "side")[(route.heading - draft.pose.heading) % 4],
            ("1", "2", "3+")[min(route.effort, 3) - 1],
            "short" if spare < 0 else "even" if spare < 2 else "ample",
        )
        self.menu = self._menu()

    @property
    def option(self) -> Option:
        return self.situation.options[self.draft.type]

    @property
    def is_wording(self) -> bool:
        return self.draft.decision == SAY

    @property
    def readings(self) -> str:
        """Of the leg's landmark, until a decision makes the instruction about something else."""
        draft = self.draft
        if draft.decision in ("detail", SAY):
            return self.option.readings
        if draft.level != "low":
            return self.situation.readings
        straight = self.situation.options.get("straight")
        return straight.readings if straight else "one"

    @property
    def need(self) -> str:
        failed, several = self.draft.failed is not None, self.readings in SEVERAL
        return need_of(self.settings.high_need, self.familiar, failed, several)

    def _types(self, repair: str) -> dict[str, str]:
        """The types on offer, with their levels. A repair binds only a turn's first instruction."""
        levels = {name: option.level for name, option in self.situation.options.items()}
        failed = self.draft.failed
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

    def _menu(self) -> Menu:
        return self.vocabulary.menu(self.draft.decision, self._choices(self.draft.decision))

    def _choices(self, decision: str) -> tuple[str, ...]:
        draft = self.draft
        choices: tuple[str, ...]
        if decision == SAY:
            kind, position, facts = (
                self.space.types[draft.type],
                len(draft.wording),
                self.option.facts,
            )
            variants = kind.allowed(position, draft.tags, facts)
            if self.settings.enforce_detail:
                variants = tuple(
                    v
                    for v in variants
                    if draft.detail in kind.details(position + 1, draft.tags | v.gives, facts)
                )
            choices = tuple([variant.name for variant in variants])
        elif decision == "detail":
            possible = self.space.types[draft.type].details(0, NO_TAGS, self.option.facts)
            choices = tuple([name for name in CONTENTS if name in possible])
        elif decision == "type":
            choices = tuple(
                [n for n, level in self._types(draft.repair).items() if level == draft.level]
            )
        elif decision == "level":
            choices = tuple(sorted(set(self._types(draft.repair).values()), reverse=True))
        elif decision == "move":
            choices = ("navigate", "repair") if self._repairs() else ("navigate",)
        elif decision == "repair":
            choices = self._repairs()
        else:
            choices = COUNTS if decision == "count" else tuple(JOINS)
        return choices

    def choose(self, choice: str) -> Said | None:
        """Take one of the menu's choices. Once it gives an instruction, go on or begin a turn."""
        draft, decision = self.draft, self.draft.decision
        if decision == SAY:
            parts = self.space.types[draft.type].constituents
            draft.tags |= parts[len(draft.wording)].variants[choice].gives
            draft.wording += (choice,)
            if choice != ABSENT:
                draft.words += tuple(choice.format_map(self.option.values).split())
            if len(draft.wording) == len(parts):
                return self._finish(self._word())
        elif choice == "repeat" and draft.failed is not None:
            draft.repair, draft.decision, draft.left = choice, "count", 1
            again = replace(draft.failed.instruction, join=FIRST)
            return self._finish(
                draft.failed._replace(instruction=again, repair=choice, need=self.need)
            )
        else:
            self._decide(decision, choice)
        self.menu = self._menu()
        return None

    def _decide(self, decision: str, choice: str) -> None:
        draft = self.draft
        if decision == "move":
            draft.decision = "repair" if choice == "repair" else "count"
        elif decision == "repair":
            draft.repair, draft.decision = choice, "count"
        elif decision == "count":
            draft.left, draft.decision = int(choice), self._opening()
        elif decision == "join":
            draft.join, draft.decision = choice, self._opening()
            draft.words = tuple(_JOIN_WORDS[choice])
        elif decision == "level":
            draft.level, draft.decision = choice, "type"
        elif decision == "type":
            draft.type, draft.decision = choice, "detail"
        else:
            draft.detail, draft.decision = choice, SAY

    def _opening(self) -> str:
        """The first decision of an instruction."""
        return "level"

    def _meant_end(self, meaning: Command) -> Pose:
        ways = readings(meaning, self.view, True)
        return self._best([self.game.world.walk(self.draft.pose, way) for way in ways])

    def _best(self, ends: list[Pose]) -> Pose:
        route = self.game.route
        return ends[0] if len(ends) == 1 else min(ends, key=lambda end: route(end).remaining)

    def _ends_turn(self, said: Said) -> bool:
        return said.end.cell == self.game.goal

    def _word(self) -> Said:
        draft, option = self.draft, self.option
        parts = zip(self.space.types[draft.type].constituents, draft.wording, strict=True)
        slots = (slot for part, name in parts for slot in sorted(part.variants[name].slots))
        values = {slot: option.values[slot] for slot in slots}
        instruction = Instruction(draft.type, draft.wording, values, draft.join)
        meaning = command(instruction, self.parser)
        if "ordinal" in values and option.referent and meaning.until:
            values["ordinal"] = ORDINALS[
                (rank_of(option.referent, meaning.until, self.view) or 1) - 1
            ]
            meaning = command(instruction, self.parser)
        return Said(
            instruction,
            speak(instruction),
            draft.pose,
            self._meant_end(meaning),
            draft.level,
            draft.detail,
            contents_of(draft.tags),
            self.readings,
            self.need,
            draft.repair,
            None,
        )

    def _finish(self, said: Said) -> Said:
        draft, instruction = self.draft, said.instruction
        words = (*_JOIN_WORDS.get(instruction.join, ()), *said.words.split())
        said = said._replace(repeated=repeated_share(words, self._recent) if draft.recent else None)
        draft.recent = (*draft.recent, words)[-self.settings.reward.cas_memory :]
        draft.again = (instruction.type, self.situation.bearing)
        draft.last_verb, draft.last_given = instruction.wording[0], _given(said.given)
        draft.pose, draft.visited = said.end, self.game.visiting(draft.visited, said.end)
        draft.left = 0 if self._ends_turn(said) else draft.left - 1
        draft.failed, draft.repair, draft.level, draft.detail = None, ABSENT, ABSENT, ABSENT
        draft.wording, draft.tags, draft.words = (), NO_TAGS, ()
        return said

    def observe(self) -> tuple[str, ...]:
        """The value of each of the vocabulary's variables."""
        draft, decision = self.draft, self.draft.decision
        if decision == SAY:
            decision = self.space.types[draft.type].constituents[len(draft.wording)].name
        echo = "half" if draft.recent else "no history"
        if draft.recent and draft.words:
            share = repeated_share(draft.words, self._recent)
            echo = "low" if share < 0.4 else "high" if share > 0.6 else "half"
        return (
            decision,
            *self._surroundings,
            self.readings,
            self.need,
            draft.repair,
            draft.level,
            draft.type,
            draft.detail,
            str(draft.left),
            draft.join,
            "first" if draft.join == FIRST and draft.decision != "join" else "later",
            _given(draft.tags),
            draft.last_given,
            draft.last_verb if self.is_wording and not draft.wording else ABSENT,
            echo,
        )

    def to_json(self) -> Json:
        return dict(TypeAdapter(Draft).dump_python(self.draft, mode="json"))

    def restore(self, body: Json) -> None:
        self.draft = TypeAdapter(Draft).validate_python(body)
        self._look()

"""Turns decisions into utterances, one decision at a time.

The composer offers only what is grammatical and true, and leaves the rest to the agent. It plans a
turn's later instructions from the pose that the earlier ones are meant to lead to.
"""

from collections.abc import Collection, Sequence
from functools import cache
from typing import Any, NamedTuple, cast

from jointnlg.core.errors import WorldError
from jointnlg.follower.interpreter import best_readings
from jointnlg.follower.readings import rank_of
from jointnlg.language.commands import Command, command_for
from jointnlg.language.grammar import ABSENT, NO_TAGS, SLOT, Tags, contents_of
from jointnlg.language.meanings import SLOTS, Meaning
from jointnlg.language.parsing import Parser, normalise
from jointnlg.language.speaking import FIRST, JOIN_WORDS, Instruction, speak
from jointnlg.speaker.alignment import repeated_share
from jointnlg.speaker.content import STOP
from jointnlg.speaker.decisions import DECISIONS, REPEAT, SAY, must_add
from jointnlg.speaker.draft import Draft, Utterance
from jointnlg.speaker.offer import Offer
from jointnlg.speaker.referring import REFER
from jointnlg.speaker.situation import LOW, SEVERAL, Content, Hearer, Situation
from jointnlg.speaker.variables import ASTRAY
from jointnlg.speaker.vocabulary import GrammarState, LegalActions, Vocabulary, given
from jointnlg.tasks.navigation import Game
from jointnlg.world.grid import Pose
from jointnlg.world.survey import DOORWAY
from jointnlg.world.view import View

MOST_BALANCE = 3
_CLIPPED = {n: n for n in range(-MOST_BALANCE, MOST_BALANCE + 1)}


@cache
def _split(variant: str) -> tuple[tuple[str, ...], tuple[tuple[str, str], ...]]:
    """Return a variant's words, and each of its slots by name and as it is written."""
    words = () if variant == ABSENT else tuple(variant.split())
    return words, tuple((slot, f"{{{slot}}}") for slot in SLOT.findall(variant))


class Speaker(NamedTuple):
    """What the composers of all of an environment's dialogues share."""

    vocabulary: Vocabulary
    enforce_detail: bool
    high_need: Collection[str]  # what makes the information need high
    memory: int  # how many instructions count as recent
    compass: bool  # whether the follower has one
    odometer: bool
    unit: str  # of long distances


class Composer:
    """Composes the utterances of one dialogue."""

    vocabulary: Vocabulary
    game: Game
    familiar: bool
    draft: Draft
    situation: Situation
    offer: Offer
    content: Content  # of the type that has been chosen
    enforced: str | None  # the detail that its wording must give
    legal: LegalActions  # what may be chosen next
    state: list[int]  # the number of each variable's value

    def __init__(self, speaker: Speaker, game: Game, familiar: bool, parser: Parser) -> None:
        self.speaker, self.vocabulary, self.parser = speaker, speaker.vocabulary, parser
        self.game, self.familiar = game, familiar
        self.hearer = Hearer(familiar, speaker.compass, speaker.odometer, speaker.unit)
        self.draft = Draft(game.pose, game.visited, game.heeded, opened=game.pose)
        # People say "door", which is free for a doorway unless the world has a thing of that name.
        self._says_door = "door" not in parser.things and "door" not in parser.rooms
        self.look()

    def begin_turn(self, trouble: str, failed: Utterance | None) -> None:
        """Take note of where the follower really is, and of what went wrong if anything did."""
        draft, game = self.draft, self.game
        draft.pose, draft.visited, draft.heeded = game.pose, game.visited, game.heeded
        draft.trouble, draft.failed = trouble, failed
        draft.opened, draft.links, draft.told = game.pose, (), ""
        draft.failures = draft.failures + 1 if failed else 0
        if failed:
            draft.again = None
            self._remember(failed)
        draft.decision, draft.repair, draft.join, draft.type = "move", ABSENT, FIRST, ABSENT
        self.look()

    def continue_turn(self) -> None:
        self.draft.decision = "join"
        self.look()

    def look(self) -> None:
        """Size up the situation before an instruction."""
        game, draft = self.game, self.draft
        self.view = game.view_from(draft.pose, draft.visited, draft.heeded)
        self.situation = Situation(self.view, game, self.hearer, draft)
        self.offer = offer = Offer(self.situation, self.vocabulary.grammar)
        if not offer.levels and self.situation.route.legs:
            where = self.view.here.name or f"a {self.view.here.noun}"
            raise WorldError(f"no true instruction leads on from {where}. Choose another route.")
        self._meaning: dict[str, Any] = {}  # of the slots in the wording so far
        self.place: GrammarState | None = None  # while an instruction is being worded
        draft.recent_words = frozenset[str]().union(*draft.recent)
        draft.length, draft.echoed, draft.given = 0, 0, ABSENT
        self._assess(self.situation.readings)
        self._find_legal()
        self.state = [numbers[read(offer, draft)] for _, numbers, read in self.vocabulary.readers]

    def _assess(self, readings: str) -> None:
        """Set the information need, given what a bare instruction would leave open."""
        causes = self.speaker.high_need
        high = (
            (not self.familiar and "unfamiliar" in causes)
            or (self.draft.failed is not None and "failure" in causes)
            or (readings in SEVERAL and "readings" in causes)
        )
        self.draft.readings, self.draft.need = readings, "high" if high else "low"

    def _find_legal(self) -> None:
        draft, vocabulary = self.draft, self.vocabulary
        if draft.decision == SAY:
            binds = self.speaker.enforce_detail or draft.type in must_add(self.offer, draft)
            self.enforced = draft.detail if binds else None
            known = vocabulary.grammar.types[draft.type].known(self.content.facts)
            self.place = vocabulary.state(draft.type, 0, NO_TAGS, known, self.enforced)
            assert self.place.legal is not None
            self.legal, draft.due = self.place.legal, self.place.constituent
        else:
            draft.due = draft.decision
            choices, _, allowed, _ = DECISIONS[draft.decision]
            self.legal = vocabulary.legal(
                draft.decision, allowed(self.offer, draft) if allowed else choices
            )

    def choose(self, choice: str) -> Utterance | None:
        """Take one of the legal choices, and return the utterance if that finishes one."""
        draft, place = self.draft, self.place
        decision = draft.decision
        if place is not None:
            self.place = place = place.onward.get(choice) or self.vocabulary.after(place, choice)
            draft.wording += (choice,)
            if "{" in choice:
                self._mean(choice)
            draft.count(self._words_of(choice))
            if place.legal is None:
                return self._finish(self._word(place.tags))
            self.legal, draft.due, draft.given = place.legal, place.constituent, place.given
        elif choice == REPEAT and draft.failed:
            draft.repair, draft.decision, draft.left = choice, "count", 1
            return self._finish(self._again(draft.failed))
        else:
            draft.decision = DECISIONS[decision].take(self.offer, draft, choice)
            if decision != "detail" and draft.decision in ("detail", SAY):  # the type is settled
                self.content = self.offer.content(draft.type)
                if "and" in draft.links:
                    self.content = self.content._replace(facts=self.content.facts | {"has_and"})
                self._assess(self.content.readings)
            elif choice == LOW:
                walks = "straight" in self.offer.levels
                self._assess(self.offer.content("straight").readings if walks else "one")
            self._find_legal()
        state = self.state
        for column, numbers, read in self.vocabulary.readers_after[decision]:
            state[column] = numbers[read(self.offer, draft)]
        return None

    def balances(self) -> tuple[int, ...]:
        """Tell how each legal choice would leave the balance of repetition and variation.

        The balance is the number of the instruction's words that were said lately, less the number
        of its other words, up to ``MOST_BALANCE`` either way. It is 0 for a choice of content.
        A rank counts as it stands before the rest is worded.
        """
        choices, recent = self.legal.choices, self.draft.recent_words
        if not recent or len(choices) == 1 or not (self.place or self.draft.due == "join"):
            return (0,) * len(choices)
        found, so_far = [], 2 * self.draft.echoed - self.draft.length
        for choice in choices:
            balance = so_far
            for word in self._words_of(choice) if self.place else JOIN_WORDS[choice]:
                balance += 1 if word in recent else -1
            found.append(_CLIPPED.get(balance, MOST_BALANCE if balance > 0 else -MOST_BALANCE))
        return tuple(found)

    def _words_of(self, variant: str) -> Sequence[str]:
        words, slots = _split(variant)
        if not slots:
            return words
        values = cast(dict[str, Any], self.content.meaning)
        for slot, mark in slots:
            variant = variant.replace(mark, self._spoken(slot, values[slot]))
        return variant.split()

    def _spoken(self, slot: str, value: object) -> str:
        return "door" if self._says_door and value == DOORWAY else SLOTS[slot].say(value)

    def _mean(self, variant: str) -> None:
        """Add the variant's slots to the meaning."""
        values = cast(dict[str, Any], self.content.meaning)
        for slot, _ in _split(variant)[1]:
            self._meaning[slot] = values[slot]

    def _word(self, tags: Tags) -> Utterance:
        draft, meaning, referent = self.draft, cast(Meaning, self._meaning), self.content.referent
        if "ordinal" in meaning and referent:  # which counts what the rest of the words describe
            described = command_for(draft.type, tags, meaning, "", draft.join).until
            meaning["ordinal"] = (described and rank_of(referent, described, self.view)) or 1
        values = {slot: self._spoken(slot, value) for slot, value in meaning.items()}
        instruction = self.parser.voiced(Instruction(draft.type, draft.wording, values, draft.join))
        if draft.join == FIRST and draft.trouble in ("undesired", ASTRAY):
            instruction = instruction._replace(preface=self._remark())
        words = speak(instruction).lower()
        command = command_for(draft.type, tags, meaning, words, draft.join)
        return self._utterance(instruction, command, tags)

    def _remark(self) -> str:
        """Say what went wrong. Only a move that no fair reading allows is called wrong."""
        failed, pose, left = self.draft.failed, self.draft.pose, self.game.distances
        remarks = self.vocabulary.grammar.remarks
        if failed is None:
            return ""
        beyond = self.game.world.line(*failed.end) if failed.end.cell != failed.start.cell else []
        if pose.cell in beyond and left[pose.cell] > left[failed.end.cell]:
            return remarks["too_far"]
        if self.draft.trouble == ASTRAY or left[pose.cell] < left[failed.start.cell]:
            return ""
        return remarks["wrong_way" if left[pose.cell] > left[failed.start.cell] else "wrong"]

    def adopt(self, command: Command) -> Utterance:
        """Treat another giver's command as the next instruction, as if it had been chosen here."""
        draft = self.draft
        parsed = command.cues is None and self.parser.parse(command.words)
        instruction = parsed[0] if parsed else Instruction(command.type, (), {})
        kind, tags = instruction.type, frozenset[str]()
        if parsed:
            tags = self.vocabulary.grammar.types[kind].tags(instruction.wording)
        if parsed and kind in self.offer.levels:
            self._assess(self.offer.content(kind).readings)
        else:
            several = len(best_readings(command, self.view, self.parser, True)) > 1
            self._assess("either" if several else "one")
        draft.join, draft.left = command.join, 1
        draft.level = REFER if command.action == "use" else self.offer.levels.get(kind, LOW)
        return self._finish(self._utterance(instruction._replace(join=command.join), command, tags))

    def silence(self) -> Utterance:
        """Return an utterance that stands for a turn without any instruction."""
        nothing = Command("ask", None, None, None, "destination", True, 0, FIRST, "", ())
        return self._utterance(Instruction(nothing.type, (), {}), nothing, frozenset())

    def _utterance(self, instruction: Instruction, command: Command, tags: Tags) -> Utterance:
        draft = self.draft
        return Utterance(
            instruction,
            command,
            draft.pose,
            self._meant_end(command),
            draft.level,
            draft.detail,
            contents_of(tags),
            draft.readings,
            draft.need,
            draft.repair,
            self._repeated(command),
        )

    def _again(self, failed: Utterance) -> Utterance:
        command = failed.command._replace(join=FIRST)
        return failed._replace(
            instruction=failed.instruction._replace(join=FIRST, preface=""),
            command=command,
            need=self.draft.need,
            repair=REPEAT,
            repeated=self._repeated(command),
        )

    def _meant_end(self, command: Command) -> Pose:
        """Find where the best reading ends. It never crosses an alarm, warned of or not."""
        game, world, view = self.game, self.game.world, self.view
        if command.action == "use" and (control := world.controls.get(game.goal)):
            return Pose(game.goal, control.wall)
        if world.alarms:
            view = View(world, view.pose, view.visited, world.alarms)
        ways = best_readings(command, view, self.parser, True) or [""]
        ends = [world.walk(view.pose, view.short_of_alarms(way)) for way in ways]
        return ends[0] if len(ends) == 1 else min(ends, key=lambda end: game.route(end).remaining)

    def _repeated(self, command: Command) -> float | None:
        words = command.words.replace(",", "") if command.cues is None else normalise(command.words)
        self._words = (*JOIN_WORDS.get(command.join, ()), *(words.split() or [""]))
        return repeated_share(self._words, self.draft.recent_words) if self.draft.recent else None

    def _remember(self, said: Utterance) -> None:
        wording = said.instruction.wording
        self.draft.last_verb = wording[0] if wording else ABSENT
        self.draft.last_given = given(said.given)

    def _finish(self, said: Utterance) -> Utterance:
        draft, game = self.draft, self.game
        draft.recent = (*draft.recent, self._words)[-self.speaker.memory :]
        self._remember(said)
        draft.clauses = draft.clauses + 1 if said.instruction.join in ("and", "then") else 1
        draft.links += ("and",) * any("and" in each.split() for each in said.instruction.wording)
        draft.level, draft.detail, draft.wording = ABSENT, ABSENT, ()
        if said.command.action == "heed":  # A warning neither counts nor repairs.
            draft.heeded |= self.situation.hazards
            return said
        draft.last_type = said.instruction.type
        draft.again = (said.instruction.type, self.situation.bearing)
        draft.pose, draft.visited = said.end, game.visiting(draft.visited, said.end)
        draft.left = 0 if said.level == REFER else draft.left - 1
        if game.wins_at(said.end):  # A stranger cannot know that this is the end without a stop.
            draft.told = self._told(said)
            is_clear = said.instruction.type == STOP or (self.familiar and draft.told == "to")
            draft.left = int(not is_clear)
        draft.failed, draft.repair = None, ABSENT
        return said

    def _told(self, said: Utterance) -> str:
        """Tell how an instruction that leads to the goal has made the place plain, if it has."""
        if self.names_goal(said):
            kind, wording = said.instruction[:2]
            is_aimed = "towards" in self.vocabulary.grammar.types[kind].tags(wording)
            return "towards" if is_aimed else "to"
        until = said.command.until
        return "up" if until and until.relation == "stairs" and not self.game.task.to_room else ""

    def names_goal(self, said: Utterance) -> bool:
        """Tell whether an instruction says what the destination is."""
        world, goal, values = self.game.world, self.game.goal, said.instruction.values
        if said.instruction.type == STOP:
            return True
        if self.game.task.to_room:
            return values.get("room", "") == world.area(goal).name
        walked_to = said.command.action == "walk" and goal in world.landmarks
        return walked_to and values.get("thing") == world.landmarks[goal].name

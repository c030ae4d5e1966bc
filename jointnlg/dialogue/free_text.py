"""Drives the turn engine with any giver's text, one turn at a time."""

import re
from collections.abc import Iterator, Sequence
from statistics import fmean

from jointnlg.core.storage import Json
from jointnlg.dialogue.engine import UNHEARD, Dialogue, Exchange
from jointnlg.dialogue.reward import FACTORS
from jointnlg.follower.interpreter import nouns_of
from jointnlg.language.commands import Command
from jointnlg.language.lenient import loosely
from jointnlg.language.speaking import JOINS
from jointnlg.realisers.any_text import TextScorer
from jointnlg.speaker.draft import Utterance
from jointnlg.speaker.variables import ASTRAY

SPAN = 6  # commands that the follower keeps in mind
HEARD = 1000  # characters that it listens to
_LEAST_COST = 8  # of a command, as of the shortest instruction that decisions can make
_THEN = re.compile(r"\b(?:and )?then\b", re.IGNORECASE)


class TextDialogue(Dialogue):
    """A dialogue whose turns are any text. Each command is judged by its own words."""

    most_actions = HEARD // 2  # a turn costs its words, up to this many
    # Each turn's words and reactions. The giver's meaning is unknown, so no reaction is ASTRAY.
    turns: tuple[tuple[str, list[str]], ...] = ()
    scorer: TextScorer  # of words outside the grammar

    def say(self, action: str) -> tuple[float, Json]:
        """Play one turn, and return its reward and ``info``."""
        self.open_turn()
        text = action[:HEARD].encode(errors="replace").decode()
        commands = self._understand(text)
        shares = list(self._shares(commands))
        exchanges = self._hear_all(commands, shares)
        heard = [each for each in exchanges if each.reaction != UNHEARD]
        reactions = ["perform" if e.reaction == ASTRAY else e.reaction for e in heard] or ["help"]
        self.turns += ((" ".join(text.split()), reactions),)
        cost, factors = self._cost(action, shares), [each.factors for each in heard]
        reward = sum(each.earned for each in exchanges) - self.reward.action_cost * cost
        reward -= self.close_turn()
        info = {
            "familiar": self.follower.familiar,
            "reaction": reactions[-1],
            "understood": sum(each.action != "ask" for each in commands),
            "performed": reactions.count("perform"),
            **{n: fmean([getattr(each, n) for each in factors] or [0.0]) for n in FACTORS},
        }
        return reward, info | self.ending() if self.ended else info

    def _understand(self, text: str) -> tuple[Command, ...]:
        """Let "then" begin a sentence, so that one odd word does not loosen the other clauses."""
        commands = self.follower.understand(text, self.game.world)
        if any(each.cues is not None for each in commands):
            return self.follower.understand(_THEN.sub(". then", text), self.game.world)
        return commands

    def _shares(self, commands: Sequence[Command]) -> Iterator[Command]:
        """Share a loosely read sentence's words out among its commands, which each hold them all.

        Otherwise its later commands would count as repeating the first word for word.
        """
        place, nouns = 0, nouns_of(self.game.world)
        for command in commands:
            if command.cues is None:
                yield command
                continue
            words = command.words.split()
            count = len(loosely(command.words, self.follower.parser, nouns)) or 1
            own = words[place * len(words) // count : (place + 1) * len(words) // count]
            yield command._replace(words=" ".join(own))
            place = (place + 1) % count

    def _cost(self, action: str, commands: Sequence[Command]) -> int:
        """Count the words, and at least 8 for a command. No other word is free."""
        words = len(action.split(maxsplit=self.most_actions))
        own = [len(f"{JOINS.get(c.join, '').strip('.,')} {c.words}".split()) for c in commands]
        spoken = sum(max(each, _LEAST_COST) for each in own or [0])
        return min(spoken + max(words - sum(own), 0), self.most_actions)

    def _probability(self, said: Utterance) -> float:
        if said.instruction.wording:
            return super()._probability(said)
        mean = self.scorer.probability(said.words, self.follower.parser)
        constituents = len(self.simulation.grammar.types[said.command.type].constituents)
        return self.reward.word_probability(mean**constituents, constituents)

    def _hear_all(self, commands: Sequence[Command], shares: Sequence[Command]) -> list[Exchange]:
        # A statement alone tells the follower nothing to do.
        commands = commands[:SPAN] if any(each.action != "check" for each in commands) else ()
        if not commands:
            self.fail_unspoken()
        exchanges: list[Exchange] = []
        for command, share in zip(commands, shares, strict=False):
            if exchanges:
                self.composer.continue_turn()
            said = self.composer.adopt(share)._replace(command=command)
            exchanges.append(self.hear(said))
            if self.is_cut_short:
                break
        return exchanges

"""Drives the turn engine with any giver's text, one turn at a time."""

from statistics import fmean

from jointnlg.dialogue.engine import UNHEARD, Dialogue, Exchange
from jointnlg.dialogue.reward import FACTORS
from jointnlg.language.commands import Command
from jointnlg.speaker.variables import ASTRAY
from jointnlg.storage import Json

SPAN = 6  # commands that the follower keeps in mind
HEARD = 1000  # characters that it listens to
_LEAST_COST = 8  # of a command, as of the shortest instruction that decisions can make


class TextDialogue(Dialogue):
    most_actions = HEARD // 2  # a turn costs its words, up to this many
    # Each turn's words and reactions. The giver's meaning is unknown, so no reaction is ASTRAY.
    turns: tuple[tuple[str, list[str]], ...] = ()

    def say(self, action: str) -> tuple[float, Json]:
        """Play one turn, and return its reward and ``info``."""
        self.open_turn()
        text = action[:HEARD].encode(errors="replace").decode()
        commands = self.follower.understand(text, self.game.world)
        exchanges = self._hear_all(commands)
        heard = [each for each in exchanges if each.reaction != UNHEARD]
        reactions = ["perform" if e.reaction == ASTRAY else e.reaction for e in heard] or ["help"]
        self.turns += ((" ".join(text.split()), reactions),)
        words, factors = len(action.split(maxsplit=self.most_actions)), [e.factors for e in heard]
        cost = min(max(words, _LEAST_COST * max(len(commands), 1)), self.most_actions)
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

    def _hear_all(self, commands: tuple[Command, ...]) -> list[Exchange]:
        # A statement alone tells the follower nothing to do.
        commands = commands[:SPAN] if any(each.action != "check" for each in commands) else ()
        if not commands:
            self.fail_unspoken()
        exchanges: list[Exchange] = []
        for command in commands:
            if exchanges:
                self.composer.continue_turn()
            said = self.composer.adopt(command)
            exchanges.append(self.hear(said, last=len(exchanges) + 1 == len(commands)))
            if self.is_cut_short:
                break
        return exchanges

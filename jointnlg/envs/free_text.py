"""The Gymnasium adapter whose actions are any text: FreeText."""

from gymnasium.error import InvalidAction

from jointnlg.dialogue.free_text import HEARD, TextDialogue
from jointnlg.envs.base import GuidingEnv
from jointnlg.envs.text_space import AnyText
from jointnlg.render.text import Turn
from jointnlg.render.text_observation import text_observation
from jointnlg.storage import Json


class FreeTextEnv(GuidingEnv[str, str, TextDialogue]):
    """Lead the same follower through the same worlds in any words, one turn a step.

    The observation is a text that gives the follower's place and view, the goal and the route.
    """

    driver = TextDialogue

    def _spaces(self) -> tuple[AnyText, AnyText]:
        return AnyText(HEARD), AnyText(4096)

    def _first_observation(self) -> tuple[str, Json]:
        game, familiar = self.dialogue.game, self.dialogue.follower.familiar
        return text_observation(game, familiar, ""), {"familiar": familiar}

    def _turns(self) -> list[Turn]:
        return [Turn(*each) for each in self.dialogue.turns]

    def step(self, action: str) -> tuple[str, float, bool, bool, Json]:
        """Say one turn.

        Args:
            action: Any string. The follower carries out its commands in order, and stops at one
                that it cannot understand or cannot do.

        Returns:
            The observation, the reward, whether the game is won or lost, whether the turns have
            run out, and ``info``.
        """
        dialogue = self._under_way()
        if not isinstance(action, str):
            raise InvalidAction(f"an action is a string, and not {type(action).__name__}")
        (reward, info), game = dialogue.say(action), dialogue.game
        self._show()
        outcome = Turn(*dialogue.turns[-1]).outcome
        observation = text_observation(game, dialogue.follower.familiar, outcome)
        return observation, reward, game.over, dialogue.ended and not game.over, info

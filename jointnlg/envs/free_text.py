"""The Gymnasium adapter whose actions are any text: FreeText."""

from typing import Any

from gymnasium.error import InvalidAction

from jointnlg.core.errors import SettingsError
from jointnlg.core.settings import Source
from jointnlg.core.storage import Json
from jointnlg.dialogue.free_text import HEARD, TextDialogue
from jointnlg.envs.base import GuidingEnv
from jointnlg.envs.text_space import AnyText
from jointnlg.realisers.any_text import TextScorer
from jointnlg.realisers.fitting import realiser_settings
from jointnlg.realisers.lm.settings import LMSettings
from jointnlg.render.scene import scene_of
from jointnlg.render.text import Turn
from jointnlg.render.text_observation import text_observation


class FreeTextEnv(GuidingEnv[str, str, TextDialogue]):
    """Lead the same follower through the same worlds in any words, one turn a step.

    The observation is a text that gives the follower's place and view, the goal and the route.
    ``info["scene"]`` holds the same as data.

    Args:
        scorer: The language model that judges words outside the grammar, in any form that
            ``realiser`` takes one. By default trigrams judge them. The other arguments are
            those of ``GuidingEnv``.
    """

    driver = TextDialogue

    def __init__(self, *arguments: Any, scorer: Source | None = None, **named: Any) -> None:
        super().__init__(*arguments, **named)
        simulation = self.simulation
        if simulation.plan:
            simulation.plan.require_grid("free text")
        model = None if scorer is None else realiser_settings(scorer)
        if not (model is None or isinstance(model, LMSettings)):
            raise SettingsError("a scorer is a language model. Give 'lm' or 'lm=NAME'.")
        self.scorer = TextScorer(simulation.lookup, simulation.parser, model)

    def _spaces(self) -> tuple[AnyText, AnyText]:
        return AnyText(HEARD), AnyText(4096)

    def _first_observation(self) -> tuple[str, Json]:
        self.dialogue.scorer = self.scorer
        return self._observe("", {"familiar": self.dialogue.follower.familiar})

    def _observe(self, outcome: str, info: Json) -> tuple[str, Json]:
        scene = scene_of(self.dialogue.game, self.dialogue.follower, outcome)
        return text_observation(scene), info | {"scene": scene}

    def _turns(self) -> list[Turn]:
        return [Turn(*each) for each in self.dialogue.turns]

    def step(self, action: str) -> tuple[str, float, bool, bool, Json]:
        """Say one turn.

        Args:
            action: Any string. The follower carries out its commands in order, and stops at one
                that it cannot understand or cannot do.

        Returns:
            The observation, the reward, whether the dialogue has ended, False, and ``info``.
            Running out of turns ends it too, since its reward settles the failure.
        """
        dialogue = self._under_way()
        if not isinstance(action, str):
            raise InvalidAction(f"an action is a string, and not {type(action).__name__}")
        reward, info = dialogue.say(action)
        self._show()
        observation, info = self._observe(Turn(*dialogue.turns[-1]).outcome, info)
        return observation, reward, dialogue.ended, False, info

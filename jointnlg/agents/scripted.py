"""A sensible instructor that learns nothing and always gives full detail."""

from random import Random

from jointnlg.core.storage import Json
from jointnlg.dialogue.decisions import State, Suggestion
from jointnlg.speaker.vocabulary import Vocabulary

# For each decision, the first of these that is allowed.
_PREFERENCES = {
    "move": ("navigate",),
    "count": ("3",),
    "join": ("then", "sentence"),
    "warning": ("warn",),
    "reference": ("none",),
    "level": ("high", "low"),
    "type": ("direction", "path", "destination", "orientation", "straight", "stop"),
    "detail": ("position", "extent", "order", "landmark", "none", "name"),
}


class ScriptedInstructor:
    """Speaks of the landmark that the follower can see, and else goes step by step.

    It says three instructions a turn, each in the likeliest wording that has the detail which
    settles it. It asks for a room's name only where no other detail can be given. In a hunt it
    warns of every alarm, and says the least that singles a button out.
    """

    suggest: Suggestion = "detailed"
    skips_forced = True

    def __init__(self, vocabulary: Vocabulary, step_by_step: bool = False) -> None:
        self.vocabulary, self.step_by_step = vocabulary, step_by_step

    def begin(self, rng: Random, learning: bool) -> None:
        """It has no use for chance."""

    def learn(self, reward: float, observation: State, info: Json) -> None:
        """It learns nothing."""

    def act(self, observation: State, info: Json) -> int:
        now = self.vocabulary.describe(observation)
        decision = now["decision"]
        if decision not in _PREFERENCES:
            return int(info.get("suggested", info["legal"][0]))
        wanted = _PREFERENCES[decision]
        hard = self.step_by_step or now["readings"] in ("out of sight", "both")
        if decision == "level" and hard:
            wanted = ("low", *wanted)
        elif decision == "type" and now["level"] == "high" and now["leg"] == "goal":
            wanted = ("destination", *wanted)
        elif decision == "reference":
            wanted = (now["settled_by"], *wanted)
        elif decision == "detail" and now["readings"] == "order":
            wanted = ("order", *wanted)
        actions = (self.vocabulary.action_number.get(f"{decision}:{name}", -1) for name in wanted)
        return next(action for action in actions if action in info["legal"])

"""A user's own factors of the reward, which multiply the paper's three."""

import inspect
from functools import partial
from numbers import Real
from typing import NamedTuple

from jointnlg.core.errors import SettingsError
from jointnlg.core.plugins import Plugin
from jointnlg.speaker.custom import Scene


class Said(NamedTuple):
    """All that a user's own reward factor judges: one instruction, and what came of it.

    Args:
        words: The instruction, in lower case.
        type: Its instruction type, such as "direction".
        need: The follower's information need, "low" or "high".
        familiar: Whether the follower knows the building.
        reaction: "perform", "astray", "undesired", "hesitate", "help" or "unheard".
        turn: The number of its turn, from 1.
        scene: Where the follower stood when it was said, and what it saw there.
        earlier: The words of the dialogue's earlier instructions, in order.
    """

    words: str
    type: str
    need: str
    familiar: bool
    reaction: str
    turn: int
    scene: Scene
    earlier: tuple[str, ...]


class CustomFactor:
    """Makes a user's factor, and checks each of its answers."""

    def __init__(self, plugin: Plugin) -> None:
        self._plugin, found = plugin, plugin.find()
        if inspect.isroutine(found) and _takes_an_instruction(found, plugin):
            self._score = partial(found, **plugin.options)
        elif callable(score := getattr(plugin.make_checked(), "score", None)):
            self._score = score
        else:
            raise SettingsError(
                f"{plugin.factory} is no reward factor. Give a function of what was said, "
                "or a class with score(said)."
            )

    def __call__(self, said: Said) -> float:
        answer = self._plugin.call(self._score, said)
        if not (isinstance(answer, Real) and 0 <= float(answer) <= 1):
            raise SettingsError(
                f"{self._plugin.factory} returned {answer!r:.80} for {said.words!r}. "
                "A reward factor must be a number from 0 to 1."
            )
        return float(answer)


def _takes_an_instruction(function: object, plugin: Plugin) -> bool:
    """Tell the factor itself from a function that makes one, which needs only its options."""
    assert callable(function)
    parameters = inspect.signature(function).parameters.values()
    return any(
        each.default is each.empty and each.name not in plugin.options
        for each in parameters
        if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)
    )

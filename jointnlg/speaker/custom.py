"""A user's own state variables, which join the observation after the built-in ones."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from jointnlg.core.errors import SettingsError
from jointnlg.core.plugins import Plugin
from jointnlg.core.settings import suggest
from jointnlg.speaker.draft import Draft
from jointnlg.speaker.offer import Offer
from jointnlg.speaker.variables import VARIABLES
from jointnlg.tasks.route import Distances
from jointnlg.world.grid import BEARINGS
from jointnlg.world.view import View

MOST_VALUES = 1000


class Scene(NamedTuple):
    """What a user's own state variable or reward factor is told of the place of an instruction.

    Args:
        sights: For each thing that the follower sees, its noun, bearing and distance in steps.
        in_room: Whether the follower is in a room, and not in a corridor or a doorway.
        room: The name of that place, or None.
        steps_left: How many steps the follower is from the goal.
        variables: The values of the built-in variables, by name.
    """

    sights: Sequence[tuple[str, str, int]]
    in_room: bool
    room: str | None
    steps_left: int
    variables: Mapping[str, str]


class CustomVariable:
    """Makes a user's variable, and checks its values and each of its answers."""

    def __init__(self, plugin: Plugin) -> None:
        self._plugin, self._own = plugin, plugin.make_checked()
        values = getattr(self._own, "values", None)
        if not (
            callable(getattr(self._own, "read", None))
            and isinstance(values, list | tuple)
            and all(isinstance(each, str) for each in values)
            and 0 < len({*values}) == len(values) <= MOST_VALUES
        ):
            raise SettingsError(
                f"{plugin.factory} is no state variable. Give it read(scene), and `values`: "
                f"a list of 1 to {MOST_VALUES} different strings."
            )
        self.values: tuple[str, ...] = tuple(values)

    def read(self, offer: Offer, draft: Draft) -> str:
        now, types = offer.situation, (None, *offer.types)
        values = {
            n: each.read(offer, draft) for n, each in VARIABLES.items() if each.needs in types
        }
        answer = self._plugin.call(self._own.read, scene_from(now.view, now.distances, values))
        if not isinstance(answer, str) or answer not in self.values:
            raise SettingsError(
                f"{self._plugin.factory}.read returned {answer!r:.80}, which is not among its "
                f"values. {suggest(answer, self.values)}"
            )
        return answer


def scene_from(view: View, distances: Distances, variables: Mapping[str, str]) -> Scene:
    return Scene(
        [(each.noun, BEARINGS[each.bearing], each.distance) for each in view.sights if each.seen],
        view.in_room,
        view.here.name,
        round(distances[view.pose.cell]),
        variables,
    )

"""A user's own follower."""

import re
from collections.abc import Sequence
from functools import cached_property
from random import Random
from typing import Any, NamedTuple

from jointnlg.core.errors import SettingsError
from jointnlg.corpora.records import REACTIONS
from jointnlg.follower.interpreter import best_readings
from jointnlg.follower.simulated import Follower, Response
from jointnlg.language.commands import Command
from jointnlg.world.grid import BEARINGS
from jointnlg.world.view import View


class Hearing(NamedTuple):
    """All that a user's own follower has to go on.

    Args:
        words: The instruction, in lower case.
        readings: The moves of each reading that the built-in follower finds.
        familiar: Whether this follower knows the building.
        facing: The compass point that it faces.
        sights: For each thing in view, its noun, its bearing and its distance in steps.
        rng: The follower's own random stream.
    """

    words: str
    readings: Sequence[str]
    familiar: bool
    facing: str
    sights: Sequence[tuple[str, str, int]]
    rng: Random


class CustomFollower(Follower):
    @cached_property
    def _own(self) -> Any:
        """The user's object, which is made anew for each dialogue and so may remember."""
        assert self.settings.custom is not None
        if not hasattr(made := self.settings.custom.make(), "react"):
            raise SettingsError(f"{type(made).__name__} is no follower. Give it react(hearing).")
        return made

    def react(self, command: Command, view: View) -> Response:
        ways = best_readings(command, view, self.parser, self.familiar)
        sights = [(s.noun, BEARINGS[s.bearing], s.distance) for s in view.sights if s.seen]
        hearing = Hearing(
            command.words,
            tuple(ways),
            self.familiar,
            view.world.compass(view.pose, 0) or "",
            sights,
            self.rng,
        )
        match answer := self._own.react(hearing):
            case (str(reaction), str(moves)) if reaction in REACTIONS and (
                moves in ways or re.fullmatch("[FBLRADUH]*", moves)
            ):
                return Response(reaction, view.short_of_alarms(moves), len(ways) != 1)
        raise SettingsError(
            f"{type(self._own).__name__}.react returned {answer!r}. Return one of "
            f"{', '.join(REACTIONS)}, and the moves as a string of F, B, L, R, A and D."
        )

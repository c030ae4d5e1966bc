"""The settings of a run, and how those that an earlier release stored are brought up to date."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated

from pydantic import Field

from jointnlg.agents.settings import AgentSettings
from jointnlg.dialogue.settings import V0, EnvSettings
from jointnlg.errors import SettingsError
from jointnlg.plugins import Plugin
from jointnlg.realisers.fitting import RealiserSettings
from jointnlg.settings import Settings, suggest
from jointnlg.storage import Json

# The format version of run folders, checkpoints and the plans of comparisons.
VERSION = 2


def _name_the_released_task(stored: Json) -> Json:
    """Format 1 knew only the -v0 tasks, by their plain names.

    The settings that it lacks need no entry here, since the defaults of the classes are v0's.
    """
    return stored | {"env": stored["env"] | {"kind": stored["env"]["kind"] + V0}}


# MIGRATIONS[n] turns stored settings of version n into those of version n + 1. It gets a run's
# settings or a comparison's condition, which both have the keys "realiser", "agent" and "env".
MIGRATIONS: dict[int, Callable[[Json], Json]] = {1: _name_the_released_task}


def migrate(stored: Json, version: int) -> Json:
    """Return settings that were stored under this format version as they would be stored today."""
    for step in range(version, VERSION):
        stored = MIGRATIONS[step](stored)
    return stored


class RunSettings(Settings):
    seed: int = Field(ge=0, lt=2**63)
    realiser: Annotated[RealiserSettings, Field(discriminator="kind")]
    agent: Annotated[AgentSettings, Field(discriminator="kind")]
    env: EnvSettings

    def plugins(self) -> dict[str, Plugin]:
        """Return the user's own parts: a variable or a factor by name, and the others by role."""
        parts = {
            "realiser": self.realiser,
            "agent": self.agent,
            "follower": self.env.follower.custom,
            **self.env.variables,
            **self.env.reward.custom,
        }
        return {role: part for role, part in parts.items() if isinstance(part, Plugin)}

    def with_plugins(
        self, given: Mapping[str, object], allow_import: bool, origin: Path
    ) -> "RunSettings":
        """Return these stored settings, if the user supplies or allows each plug-in in them."""
        found = self.plugins()
        for role in given.keys() - found.keys():
            raise SettingsError(f"{origin} has no custom {role!r}. {suggest(role, found)}")
        for role, plugin in found.items():
            if given.get(role) is None and not allow_import:
                raise SettingsError(
                    f"{origin} takes its {role} from {plugin.factory}, and importing that runs its "
                    "code. If you trust it, add --allow-import (allow_import=True in Python)."
                )
        own = {role: found[role].changed(factory=each) for role, each in given.items()}
        follower = self.env.follower.changed(custom=own.pop("follower", None))
        variables, factors = (
            {name: own.pop(name, plugin) for name, plugin in table.items()}
            for table in (self.env.variables, self.env.reward.custom)
        )
        reward = self.env.reward.changed(custom=factors)
        env = self.env.changed(follower=follower, variables=variables, reward=reward)
        return self.changed(env=env, **own)

"""The settings of a run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from pydantic import Field

from jointnlg.agents.settings import AgentSettings
from jointnlg.core.errors import SettingsError
from jointnlg.core.plugins import Plugin
from jointnlg.core.settings import Settings, suggest
from jointnlg.dialogue.settings import EnvSettings
from jointnlg.realisers.fitting import RealiserSettings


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
        if unknown := sorted(given.keys() - found.keys()):
            advice = suggest(unknown[0], found)
            raise SettingsError(f"{origin} has no custom {unknown[0]!r}. {advice}")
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

"""The agents by name."""

from jointnlg.agents.actor_critic import HierarchySettings
from jointnlg.agents.custom import CustomSettings
from jointnlg.agents.hsmq import HSMQSettings
from jointnlg.agents.ppo import PPOSettings
from jointnlg.agents.subtask_settings import SubtaskSettings
from jointnlg.core.errors import SettingsError
from jointnlg.core.settings import resolve

AgentSettings = HierarchySettings | HSMQSettings | PPOSettings | CustomSettings
_KINDS: dict[str, type[AgentSettings]] = {
    "hierarchy": HierarchySettings,
    "hsmq": HSMQSettings,
    "ppo": PPOSettings,
    "custom": CustomSettings,
}


def agent_settings(source: object, usual: str = "hierarchy") -> AgentSettings:
    """Read an agent's settings. They are of the ``usual`` kind unless they name another."""
    return resolve(source, _KINDS, "agent", usual)


def overridden(
    settings: AgentSettings, mode: str | None, policy: str | None, episodes: int | None
) -> AgentSettings:
    if (mode or policy) and not isinstance(settings, SubtaskSettings):
        raise SettingsError(
            "--mode and --policy are for hierarchy and hsmq. Leave them out for this agent."
        )
    return settings.changed(mode=mode, policy=policy, episodes=episodes)

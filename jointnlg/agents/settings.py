"""The agents by name."""

from jointnlg.agents.custom import CustomSettings
from jointnlg.agents.hsmq_settings import HSMQSettings
from jointnlg.agents.ppo import PPOSettings
from jointnlg.errors import SettingsError
from jointnlg.settings import resolve

AgentSettings = HSMQSettings | PPOSettings | CustomSettings
_KINDS: dict[str, type[AgentSettings]] = {
    "hsmq": HSMQSettings,
    "ppo": PPOSettings,
    "custom": CustomSettings,
}


def agent_settings(source: object) -> AgentSettings:
    return resolve(source, _KINDS, "agent", "hsmq")


def overridden(
    settings: AgentSettings, mode: str | None, policy: str | None, episodes: int | None
) -> AgentSettings:
    if (mode or policy) and not isinstance(settings, HSMQSettings):
        raise SettingsError(
            "--mode and --policy are the hierarchy's. Leave them out for this agent."
        )
    return settings.changed(mode=mode, policy=policy, episodes=episodes)

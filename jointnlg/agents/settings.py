"""The agents by name."""

from jointnlg.agents.custom import CustomSettings
from jointnlg.agents.hsmq_settings import HSMQSettings
from jointnlg.agents.ppo import PPOSettings
from jointnlg.errors import SettingsError
from jointnlg.settings import resolve
from jointnlg.storage import Json

AgentSettings = HSMQSettings | PPOSettings | CustomSettings
_KINDS: dict[str, type[AgentSettings]] = {
    "hsmq": HSMQSettings,
    "ppo": PPOSettings,
    "custom": CustomSettings,
}
# By kind of agent: where version 1 differs from the defaults of the classes, which are version 0's.
_PSEUDO_REWARDS = "turn_penalty contradiction_penalty leg_worth alarm_penalty warning_penalty"
V1: dict[str, Json] = {
    "hsmq": dict.fromkeys(_PSEUDO_REWARDS.split(), 0.0)
    | {"critic": True, "gamma": 1.0, "alpha_decay": 1.0, "exploration": 120.0}
    | {"temperature": 0.5, "content_temperature": 0.5},
}


def agent_settings(source: object, version: int) -> AgentSettings:
    """Read an agent's settings. Those that are not given get the defaults of the task's version."""
    settings = resolve(source, _KINDS, "agent", "hsmq")
    usual = V1.get(settings.kind, {}) if version else {}
    return settings.changed(
        **{k: v for k, v in usual.items() if k not in settings.model_fields_set}
    )


def overridden(
    settings: AgentSettings, mode: str | None, policy: str | None, episodes: int | None
) -> AgentSettings:
    if (mode or policy) and not isinstance(settings, HSMQSettings):
        raise SettingsError(
            "--mode and --policy are the hierarchy's. Leave them out for this agent."
        )
    return settings.changed(mode=mode, policy=policy, episodes=episodes)

"""What a comparison compares: its conditions, and the preset that follows the 2012 paper."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import Field

from jointnlg.agents.actor_critic import HierarchySettings
from jointnlg.agents.hsmq import HSMQSettings
from jointnlg.agents.settings import AgentSettings, agent_settings
from jointnlg.core.errors import SettingsError
from jointnlg.core.plugins import Plugin
from jointnlg.core.settings import Settings, suggest
from jointnlg.core.storage import Json
from jointnlg.dialogue.settings import EnvSettings
from jointnlg.realisers.fitting import RealiserSettings, realiser_settings

AGENT, ENV = "hierarchy", "navigate"  # what a comparison or a sweep takes unless told otherwise
MODES = ("joint", "isolated")
CURVED = (*MODES, "greedy")  # the modes in the paper's figure, which get learning curves
MATCHED = "matched"  # a joint learner that says each thing as often as people do
LEARNING_BASELINES = ("greedy", "sampling", "random")
SCRIPTED, EXPERT = "scripted", "expert"  # the two instructors that learn nothing
_Learner = HierarchySettings | HSMQSettings
S = TypeVar("S", RealiserSettings, AgentSettings)

PAPER = "paper-2012"
PAPER_DIFFERS = (
    "The human directions are R2R's, and not GIVE-2's. What can be said is ours.",
    "The worlds and the follower are ours. The paper gives the kinds of model but no parameters.",
    "The paper gives no formula for satisfaction or alignment, so both are ours.",
    "So are what the learner sees, how it explores, the limit of turns and the charge for failure.",
    "Subtasks also learn from rewards of their own, for progress, turns and contradictions.",
    "The learner keeps to words that are at least 5% as likely as the likeliest.",
    "The HMM's likelihood is that of one path over that of all paths. The paper names only the "
    "latter, which is the same for every wording.",
    "The network's estimates are smoothed, and the follower's need is read off the words.",
    "Scores come from unseen worlds after training, not from the last dialogues of training.",
)


class Condition(Settings):
    """One row of a comparison, which is run once for each seed."""

    label: str  # of the realiser
    mode: str  # one of MODES, or the name of a baseline or of another agent
    realiser: Annotated[RealiserSettings, Field(discriminator="kind")]
    agent: Annotated[AgentSettings, Field(discriminator="kind")]
    env: EnvSettings
    control: bool = False  # it is run only to test a finding, and is reported apart
    scored_in: EnvSettings | None = None  # the task that it is scored in, if not its own
    values: Json = {}  # of a sweep's keys, as the settings hold them

    @property
    def name(self) -> str:
        return f"{self.label} {self.mode}"


def condition(
    label: str, mode: str, realiser: RealiserSettings, agent: _Learner, env: EnvSettings
) -> Condition:
    """A baseline has the joint hierarchy's content and plan, and its own way to choose words."""
    agent = agent.changed(
        mode=mode if mode in MODES else "joint",
        policy=mode if mode in (MATCHED, *LEARNING_BASELINES) else None,
    )
    return Condition(label=label, mode=mode, realiser=realiser, agent=agent, env=env)


def plan_conditions(
    realisers: Sequence[object],
    agents: Sequence[object],
    env: EnvSettings,
    preset: str | None,
    policy: str | None,
    episodes: int | None,
) -> list[Condition]:
    """List the hierarchy, its baselines and any other agents under each realiser.

    The first of the agents that learns the subtasks is the hierarchy.
    """
    read = partial(agent_settings, usual="hsmq" if preset == PAPER else AGENT)
    others = _labelled(agents, read, "agents")
    first = next((name for name, each in others.items() if isinstance(each, _Learner)), None)
    learner = read({}) if first is None else others.pop(first)
    assert isinstance(learner, _Learner)
    if others.keys() & {*MODES, MATCHED, *LEARNING_BASELINES, SCRIPTED, EXPERT}:
        raise SettingsError("give no further agent the name of a mode or a baseline.")
    if preset == PAPER:
        learner = learner.changed(policy="argmax", content_temperature=0.0)
        env = env.changed(reward=env.reward.changed(probability="raw", weight=1.0))
    elif preset is not None:
        raise SettingsError(f"unknown preset {preset!r}. {suggest(preset, [PAPER])}")
    learner = learner.changed(policy=policy, episodes=episodes)
    if learner.policy in LEARNING_BASELINES:
        raise SettingsError(
            f"{learner.policy} is compared anyway. Choose anchored, argmax or matched."
        )
    if not realisers:
        raise SettingsError("there is no realiser to compare. Name one or more, as in bn,hmm.")
    conditions: list[Condition] = []
    for label, settings in _labelled(realisers, realiser_settings, "realisers").items():
        modes = [*MODES, *LEARNING_BASELINES, MATCHED, SCRIPTED]
        if conditions:  # Random wording does not consult a realiser, so once is enough.
            modes.remove("random")
        if preset or learner.policy == MATCHED:
            modes.remove(MATCHED)
        conditions += [condition(label, mode, settings, learner, env) for mode in modes]
        conditions += [
            Condition(
                label=label,
                mode=name,
                realiser=settings,
                agent=agent.changed(episodes=episodes),
                env=env,
            )
            for name, agent in others.items()
        ]
    return conditions + [each.changed(mode=EXPERT) for each in conditions if each.mode == SCRIPTED]


def _labelled(sources: Sequence[object], read: Callable[[object], S], what: str) -> dict[str, S]:
    found: dict[str, S] = {}
    for source in sources:
        settings = read(source)
        label = settings.label if isinstance(settings, Plugin) else settings.kind
        if isinstance(source, str | os.PathLike) and Path(source).is_file():
            label = Path(source).stem
        if label in found:
            raise SettingsError(
                f"two {what} are called {label!r}. Give each a file of its own name."
            )
        found[label] = settings
    return found

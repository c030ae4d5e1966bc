"""What a comparison compares: its conditions, and the preset that follows the 2012 paper."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import Field

from jointnlg.agents.settings import HSMQSettings, agent_settings
from jointnlg.envs.settings import EnvSettings, env_settings
from jointnlg.errors import SettingsError
from jointnlg.realisers.fitting import RealiserSettings, realiser_settings
from jointnlg.settings import Settings, Source, suggest

MODES = ("joint", "isolated")
LEARNING_BASELINES = ("greedy", "sampling", "random")
SCRIPTED = "scripted"

PAPER = "paper-2012"
PAPER_DIFFERS = (
    "The corpus is SCOUT (speech to a remote robot), not GIVE-2, and the generation space is ours.",
    "The worlds and the follower are ours. The paper gives the kinds of model but no parameters.",
    "The paper gives no formula for satisfaction or CAS, so both are ours.",
    "State variables, exploration, the turn limit and the charge for failure are ours.",
    "Subtasks also learn from pseudo-rewards for progress, extra turns and contradicting content.",
    "argmax keeps to variants at least 5% as likely as the likeliest.",
    "P(words) under the HMM is the path's probability over the forward probability, which by "
    "itself is the same for every wording.",
    "The network's estimates are smoothed, and its information need is read off the words.",
    "Scores come from unseen worlds after training, not from the last episodes of training.",
)


class Condition(Settings):
    """One row of a comparison, which is run once for each seed."""

    label: str  # of the realiser
    mode: str  # one of MODES, or a baseline's name
    realiser: Annotated[RealiserSettings, Field(discriminator="kind")]
    agent: HSMQSettings
    env: EnvSettings

    @property
    def name(self) -> str:
        return f"{self.label} {self.mode}"

    @property
    def policy(self) -> str:
        return self.agent.policy if self.mode in MODES else self.mode


def condition(
    label: str, mode: str, realiser: RealiserSettings, agent: HSMQSettings, env: EnvSettings
) -> Condition:
    """A baseline has the joint hierarchy's content and plan, and its own way to choose words."""
    agent = agent.changed(
        mode=mode if mode in MODES else "joint",
        policy=mode if mode in LEARNING_BASELINES else None,
    )
    return Condition(label=label, mode=mode, realiser=realiser, agent=agent, env=env)


def plan_conditions(
    realisers: Sequence[Source],
    agent: Source,
    env: Source,
    preset: str | None,
    policy: str | None,
    episodes: int | None,
) -> list[Condition]:
    learner, world = agent_settings(agent), env_settings(env)
    if preset == PAPER:
        learner = learner.changed(policy="argmax", content_temperature=0.0)
        world = world.changed(reward=world.reward.changed(probability="raw", weight=1.0))
    elif preset is not None:
        raise SettingsError(f"unknown preset {preset!r}. {suggest(preset, [PAPER])}")
    learner = learner.changed(policy=policy, episodes=episodes)
    if learner.policy in LEARNING_BASELINES:
        raise SettingsError(f"{learner.policy} is compared anyway. Choose anchored or argmax.")
    if not realisers:
        raise SettingsError("there is no realiser to compare. Name one or more, as in bn,hmm.")
    conditions: list[Condition] = []
    for source in realisers:
        settings = realiser_settings(source)
        label = Path(source).stem if isinstance(source, str | os.PathLike) else settings.kind
        if any(each.label == label for each in conditions):
            raise SettingsError(
                f"two realisers are called {label!r}. Give each a file of its own name."
            )
        # Random wording does not consult a realiser, so once is enough.
        modes = [
            m for m in (*MODES, *LEARNING_BASELINES, SCRIPTED) if m != "random" or not conditions
        ]
        conditions += [condition(label, mode, settings, learner, world) for mode in modes]
    return conditions

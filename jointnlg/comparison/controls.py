"""The controls of a comparison: variants of the joint policy that could remove a finding."""

from collections.abc import Iterator, Sequence

from jointnlg.agents.subtask_settings import SubtaskSettings
from jointnlg.comparison.conditions import Condition
from jointnlg.core.errors import SettingsError

UNTRAINED = "untrained"
NO_PRODUCT = "no-product"
NO_PENALTY = "joint-no-penalty"
INFORMED = "isolated-informed"
BLIND = "blind-wording"
REHEARD = "greedy-reheard"


def without(factor: str) -> str:
    """Return the mode of the control whose reward lacks this factor."""
    return f"no-{factor}"


DESCRIPTIONS = {
    UNTRAINED: "before training",
    NO_PRODUCT: "trained on costs alone",
    without("satisfaction"): "satisfaction unrewarded",
    without("probability"): "likely wording unrewarded",
    without("cas"): "alignment unrewarded",
    NO_PENALTY: "joint, with no penalty for contradictions",
    INFORMED: "isolated, but wording is told the facts",
    BLIND: "joint, but wording sees no other decision",
    REHEARD: "greedy, other assumption on repeating",
}


def plan_controls(conditions: Sequence[Condition]) -> list[Condition]:
    """List the controls of each realiser's joint and greedy policies.

    What each factor teaches is a question about the reward, so the first realiser answers it.
    """
    if clashes := DESCRIPTIONS.keys() & {each.mode for each in conditions}:
        raise SettingsError(f"{min(clashes)} is the name of a control. Give your agent another.")
    joints = [each for each in conditions if each.mode == "joint"]
    found = [each for joint in joints for each in _controls(joint, joint is joints[0])]
    return found + [_reheard(each) for each in conditions if each.mode == "greedy"]


def _reheard(greedy: Condition) -> Condition:
    """Greedy repeats unclear words, so its loss may rest on whether a follower hears them anew."""
    env, follower = greedy.env, greedy.env.follower
    other = env.changed(follower=follower.changed(fresh_hearing=not follower.fresh_hearing))
    return greedy.changed(mode=REHEARD, env=other, control=True)


def _controls(joint: Condition, each_factor: bool) -> Iterator[Condition]:
    agent, env, control = joint.agent, joint.env, joint.changed(control=True)
    assert isinstance(agent, SubtaskSettings)
    yield control.changed(mode=UNTRAINED, agent=agent.changed(episodes=0))

    rewards = {NO_PRODUCT: env.reward.changed(weight=0.0)}
    for factor in env.reward.factors if each_factor else ():
        others = tuple(each for each in env.reward.factors if each != factor)
        rewards[without(factor)] = env.reward.changed(factors=others)
    for mode, reward in rewards.items():
        yield control.changed(mode=mode, env=env.changed(reward=reward), scored_in=env)

    fair = agent
    if getattr(agent, "contradiction_penalty", 0):
        fair = agent.changed(contradiction_penalty=0.0)
        yield control.changed(mode=NO_PENALTY, agent=fair)
    informed = fair.changed(mode="isolated", surface_sees_situation=True)
    yield control.changed(mode=INFORMED, agent=informed)
    yield control.changed(mode=BLIND, agent=fair.changed(isolate=(*fair.isolate, "surface")))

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


def without(factor: str) -> str:
    """Return the mode of the control whose reward lacks this factor."""
    return f"no-{factor}"


DESCRIPTIONS = {
    UNTRAINED: "The joint policy before any training.",
    NO_PRODUCT: "Trained with the product's weight at 0, so that it meets the costs alone.",
    without("satisfaction"): "Trained with satisfaction left out of the product.",
    without("probability"): "Trained with P(words) left out of the product.",
    without("cas"): "Trained with CAS left out of the product.",
    NO_PENALTY: "The joint policy without the penalty for wording that contradicts content, "
    "which only it can avoid. The next two lack that penalty too, and are compared with it.",
    INFORMED: "Isolated, but wording sees the facts on which content decides: whether the follower "
    "knows the building, and in how many ways an instruction could be read.",
    BLIND: "Joint, but wording alone does not see the other stages' decisions.",
}


def plan_controls(conditions: Sequence[Condition]) -> list[Condition]:
    """List the controls of each realiser's joint policy."""
    if clashes := DESCRIPTIONS.keys() & {each.mode for each in conditions}:
        raise SettingsError(f"{min(clashes)} is the name of a control. Give your agent another.")
    return [each for joint in conditions if joint.mode == "joint" for each in _controls(joint)]


def _controls(joint: Condition) -> Iterator[Condition]:
    agent, env, control = joint.agent, joint.env, joint.changed(control=True)
    assert isinstance(agent, SubtaskSettings)
    yield control.changed(mode=UNTRAINED, agent=agent.changed(episodes=0))

    rewards = {NO_PRODUCT: env.reward.changed(weight=0.0)}
    for factor in env.reward.factors:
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

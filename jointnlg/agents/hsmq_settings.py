"""Settings of the hierarchical agent."""

from typing import Literal

from pydantic import Field

from jointnlg.settings import Settings


class HSMQSettings(Settings):
    kind: Literal["hsmq"] = "hsmq"
    episodes: int = Field(3000, ge=0, description="of training")
    mode: Literal["joint", "isolated"] = "joint"
    isolate: tuple[str, ...] = Field(
        (), description="stages or subtasks that see only their own variables, in joint mode too"
    )
    sees: dict[str, tuple[str, ...]] = Field(
        {}, description="by stage or subtask: all that it sees, in either mode"
    )
    policy: Literal["anchored", "argmax", "greedy", "sampling", "random"] = Field(
        "anchored", description="for wording; the last three are baselines that do not learn it"
    )
    temperature: float = Field(1.5, gt=0, description="of `anchored`, in action costs")
    floor: float = Field(
        0.05,
        ge=0,
        le=1,
        description="`argmax` keeps to variants this likely, next to the likeliest",
    )
    content_temperature: float = Field(
        2.5, ge=0, description="of content and plan; 0 always takes the best"
    )
    gamma: float = Field(0.99, gt=0, le=1)
    alpha_decay: float = Field(0.7, gt=0, le=1, description="how fast the learning rate falls")
    critic: bool = Field(False, description="a subtask gets the learnt value of its last state")
    exploration: float = Field(
        10.0, ge=0, description="Q is ignored in training by this / (this + visits or dialogues)"
    )
    turn_penalty: float = Field(12.0, ge=0, description="pseudo-reward: unclear words cost a turn")
    contradiction_penalty: float = Field(
        6.0, ge=0, description="pseudo-reward: the wording contradicts content's decision"
    )
    leg_worth: float = Field(24.0, ge=0, description="pseudo-reward: a leg of progress")
    alarm_penalty: float = Field(500.0, ge=0, description="pseudo-reward: an alarm is set off")
    warning_penalty: float = Field(4.0, ge=0, description="pseudo-reward: the words of a warning")
    surface_sees_situation: bool = Field(False, description="in both modes; an ablation")

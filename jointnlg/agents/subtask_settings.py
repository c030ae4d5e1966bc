"""The settings that both learners of the subtasks have."""

from typing import Literal

from pydantic import Field

from jointnlg.core.settings import Settings


class SubtaskSettings(Settings):
    """What the subtasks see, and how they choose. Each learner has its own temperatures."""

    episodes: int = Field(3000, ge=0, description="of training")
    mode: Literal["joint", "isolated"] = "joint"
    isolate: tuple[str, ...] = Field(
        (), description="stages or subtasks that see only their own variables, in joint mode too"
    )
    sees: dict[str, tuple[str, ...]] = Field(
        {}, description="by stage or subtask: all that it sees, in either mode"
    )
    policy: Literal["anchored", "matched", "argmax", "greedy", "sampling", "random"] = Field(
        "anchored", description="for wording; the last three are baselines that do not learn it"
    )
    temperature: float
    floor: float = Field(
        0.05,
        ge=0,
        le=1,
        description="`argmax` keeps to variants this likely, next to the likeliest",
    )
    content_temperature: float
    surface_sees_situation: bool = Field(False, description="in both modes; an ablation")

"""What a comparison or a sweep stores: its plan and its trials, as plain data.

The models name only what a report reads, and keep all else as it was written. So a folder reports
whatever has since become of the settings that it was run with.
"""

from pathlib import Path
from typing import Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, create_model

from jointnlg.comparison.conditions import MODES, Condition
from jointnlg.comparison.measures import MEASURES
from jointnlg.comparison.portable import portable
from jointnlg.core.storage import Json, contents, read_json
from jointnlg.core.validation import reporting_damage
from jointnlg.migrations.comparisons import PLAN_VERSION, TRIAL_VERSION, upgrade_plan, upgrade_trial

M = TypeVar("M", bound=BaseModel)


class _Plain(BaseModel):
    model_config = ConfigDict(extra="allow", frozen=True)

    def to_json(self) -> Json:
        return self.model_dump(mode="json", exclude_unset=True)


class _Part(_Plain):
    kind: str


class _Agent(_Part):
    episodes: int
    policy: str = ""


class _Reward(_Plain):
    probability: str
    weight: float


class _Env(_Part):
    reward: _Reward


class _Corpus(_Plain):
    name: str
    checksum: str


class Entry(_Plain):
    """A condition as a plan records it."""

    label: str
    mode: str
    realiser: _Part
    agent: _Agent
    env: _Env
    control: bool = False
    values: Json = {}  # of a sweep's keys

    @classmethod
    def of(cls, condition: Condition) -> Self:
        settings = portable(condition.model_dump(mode="json", exclude={"values"}))
        return cls(**settings, values=condition.values)

    @property
    def name(self) -> str:
        return f"{self.label} {self.mode}"

    @property
    def policy(self) -> str:
        return self.agent.policy if self.mode in MODES else self.mode


class Plan(_Plain):
    """All that the results depend on, apart from the seed."""

    rules: str
    corpus: _Corpus
    space: str  # the checksum of the grammar
    test_episodes: int
    conditions: list[Entry] = Field(min_length=1)

    def trial_file(self, folder: Path, number: int, seed: int) -> Path:
        return folder / "trials" / f"{number}-{self.conditions[number].mode}-seed{seed}.json"


class _Scored(BaseModel):
    """What every trial has. Each of the other measures is a number, if it is there."""

    rules: str
    success: float
    turns: float
    reward: float
    curve: list[tuple[float, float, float, float]]
    progress: list[tuple[float, float]] = []
    strangers: dict[str, float | None] | None = None
    familiar: dict[str, float | None] | None = None
    cost: float | None = None
    dialogues: dict[str, str]
    notes: list[str] = []


_OTHERS: Json = {m: (float | None, None) for m in MEASURES if m not in _Scored.model_fields}
_Trial = create_model("_Trial", __base__=_Scored, **_OTHERS)


def read_plan(folder: Path, kind: str) -> Plan | None:
    """Return the plan of the comparison or the sweep that the folder holds, if it holds one."""
    if (name := f"{kind}.json") not in contents(folder):
        return None
    path = folder / name
    return validated(Plan, read_json(path, kind, PLAN_VERSION, upgrade_plan), path)


def read_trial(path: Path) -> Json:
    trial = read_json(path, "trial", TRIAL_VERSION, upgrade_trial)
    scores = validated(_Trial, trial, path).model_dump(include={*MEASURES}, exclude_unset=True)
    return trial | scores


def validated(model: type[M], body: Json, path: Path) -> M:
    with reporting_damage(path):
        return model.model_validate(body)

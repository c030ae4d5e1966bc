"""Brings the plans and the trials of comparisons and sweeps up to date.

Their settings stay as they were written: they are a record, and nothing is run from them.
"""

import json
import re
from typing import Any

from jointnlg.core.storage import Json

PLAN_VERSION = 3
TRIAL_VERSION = 2

_NEXT_KEY = re.compile(r", (?=(?:realiser|agent|env)(?:\.[^=, ]+)?=)")


def upgrade_plan(plan: Json, version: int) -> Json:
    """Formats 1 and 2, of the first and the second release, did not record their rules."""
    if version == PLAN_VERSION:
        return plan
    if isinstance(conditions := plan.get("conditions"), list):
        conditions = [_condition(each, version) for each in conditions]
    return plan | {"rules": f"release-{version}", "conditions": conditions}


def _condition(stored: Any, version: int) -> Any:
    match stored:
        case {"env": {"kind": str(kind)} as env} if version == 1:
            # The first release's tasks were later named -v0, and it had no sweeps.
            return stored | {"env": env | {"kind": f"{kind}-v0"}}
        case {"mode": "run", "label": str(label)}:
            # A sweep kept the values of a point only in its label, as in "a=1, b=hmm".
            parts = (each.partition("=") for each in _NEXT_KEY.split(label))
            return stored | {"values": {key: _value(text) for key, _, text in parts}}
    return stored


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


def upgrade_trial(trial: Json, version: int) -> Json:
    """Both releases wrote format 1, even into one folder. Only the second stored a trial's CAS."""
    if version == TRIAL_VERSION:
        return trial
    return trial | {"rules": "release-2" if "cas" in trial else "release-1"}

"""Reads the system's turns from annotated dialogues, and writes each turn's acts in our syntax.

The layouts are Schema-Guided Dialogue's (Rastogi et al., 2020), GEM's copy of it with one turn on a
line, and the unified format of ConvLab-3 (Zhu et al., 2023).
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, Field, ValidationError

from jointnlg.core.errors import CorpusError
from jointnlg.core.storage import read_text
from jointnlg.corpora.sheets import cell_text, json_records

_LAYOUT = re.compile(r'"(?:turns|dialog_acts)"\s*:\s*\[\s*\{')
_NO_DOMAIN = ("", "general")
# GEM gives an act as its position in this list.
_GEM_ACTS = re.findall(
    r"\w+",
    "affirm affirm_intent confirm goodbye inform inform_count inform_intent negate negate_intent "
    "notify_failure notify_success offer offer_intent request request_alts req_more select "
    "thank_you",
)


class _Action(BaseModel, coerce_numbers_to_str=True, populate_by_name=True):
    act: str = Field(alias="intent")
    domain: str = ""
    slot: str = ""
    value: str = ""
    values: list[str] = []


class _Frame(BaseModel):
    service: str = ""
    actions: list[_Action]


class _Turn(BaseModel):
    speaker: str = Field(pattern="(?i)^(user|system)$")
    utterance: str
    frames: list[_Frame] = []
    dialogue_acts: dict[str, list[_Action]] = {}


class _Dialogue(BaseModel):
    data_split: str = ""
    turns: list[_Turn]


class SystemTurn(NamedTuple):
    """What the system said, with its place in a file and the split that the file gives it."""

    place: str
    split: str
    actions: Sequence[_Action]
    text: str

    def act(self, with_domains: bool) -> str:
        """Return the actions as a row of acts, such as ``offer(name='Oak') @ request(time)``."""
        slots: dict[str, list[str]] = {}
        for action in self.actions:
            name = dict(enumerate(_GEM_ACTS)).get(int(action.act)) if action.act.isdigit() else None
            name = name or action.act
            if with_domains and action.domain not in _NO_DOMAIN:
                name = f"{action.domain}-{name}"
            values = [cell_text(each) for each in (action.value, *action.values) if each.strip()]
            escaped = (re.sub(r"['\\]", r"\\\g<0>", value) for value in values)
            given = [f"{action.slot}='{value}'" for value in escaped] or [action.slot]
            slots.setdefault(name.lower(), []).extend(given if action.slot else ())
        return " @ ".join(f"{name}({';'.join(some)})" for name, some in slots.items())


def holds_dialogues(path: Path) -> bool:
    """Say whether a file has one of the layouts that this module reads."""
    is_json = path.suffix.lower() in (".json", ".jsonl") and path.is_file()
    return is_json and bool(_LAYOUT.search(read_text(path)))


def system_turns(path: Path) -> Iterator[SystemTurn]:
    """Yield each turn of the system that has both acts and words."""
    for place, record in json_records(path, read_text(path)):
        if "dialog_acts" in record:
            frame = {"service": record.get("service", ""), "actions": record["dialog_acts"]}
            turn = {"speaker": "system", "utterance": record.get("target"), "frames": [frame]}
            record = {"turns": [turn]}
        try:
            dialogue = _Dialogue.model_validate(record)
        except ValidationError as error:
            problem = error.errors()[0]
            raise CorpusError(
                f"{place}: {'.'.join(map(str, problem['loc']))} is not as Schema-Guided Dialogue "
                f"or ConvLab-3 has it ({problem['msg']}). Mend it, or remove that dialogue."
            ) from None
        for number, each in enumerate(dialogue.turns, 1):
            actions = [action for some in each.dialogue_acts.values() for action in some]
            for service in each.frames:  # The services Hotels_1 and Hotels_2 are one domain.
                domain = {"domain": service.service.partition("_")[0]}
                actions += [action.model_copy(update=domain) for action in service.actions]
            if each.speaker.lower() == "system" and actions and (text := cell_text(each.utterance)):
                yield SystemTurn(f"{place}, turn {number}", dialogue.data_split, actions, text)


def has_several_domains(turns: Sequence[SystemTurn]) -> bool:
    """Say whether acts must name their domain, lest a hotel be offered as a restaurant."""
    return len({action.domain for turn in turns for action in turn.actions} - {*_NO_DOMAIN}) > 1

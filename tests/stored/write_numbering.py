"""Writes down the numbers that new actions and values have got, so that they keep them.

python tests/stored/write_numbering.py
"""

import json
from pathlib import Path

from jointnlg import speaker
from jointnlg.envs.navigate import NavigateEnv

NUMBERING = Path(speaker.__file__).with_name("numbering.json")


def numbering_of(task):
    vocabulary = NavigateEnv("hmm", task).vocabulary
    grown = ("decision", "type", "detail", "given", "last_given", "last_verb")
    values = {name: [*vocabulary.variables[name]] for name in grown}
    return {"actions": [*vocabulary.actions], **values}


if __name__ == "__main__":
    games = []
    for task in ("navigate", "treasure-hunt"):
        rows = (f'  "{name}": {json.dumps(row)}' for name, row in numbering_of(task).items())
        games.append(f'"{task}": {{\n' + ",\n".join(rows) + "\n}")
    NUMBERING.write_text("{" + ",\n".join(games) + "}\n")

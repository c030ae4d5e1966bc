"""What surrounds an instruction in real speech: fillers, openers and politeness."""

import re

from jointnlg.language.parsing import normalise

_FILLER = re.compile(r"\b(?:u+h+|u+m+|er+|a+h+|h+m+)\b ?")
_OPENERS = re.compile(
    r"(?:(?:\.|and|then|now|so|oh|okay|ok|kay|alright|all right|robot|please|just|let's"
    r"|go ahead and|(?:can|could|will|would) you) )*"
)
_CLOSERS = ("please", "for me", "robot", ".")
_MOVEMENT = re.compile(
    r"(?:turn|rotate|pivot|face|go|move|proceed|continue|drive|travel|head|walk|follow|enter"
    r"|exit|approach)\b"
)
# The verbs before which written directions are cut into clauses.
MOVEMENT_VERBS = (
    *("turn", "go", "walk", "move", "proceed", "continue", "head", "follow", "enter", "exit"),
    *("leave", "pass", "take", "make", "stop", "wait", "face", "keep", "veer", "step", "cross"),
    *("climb", "stand", "travel"),
)
_PICTURE = re.compile(r"\b(?:pic|picture|photo|photograph|image)s?\b")


def split_opening(text: str) -> tuple[list[str], str]:
    """Return the opening words of a line, and the rest without fillers or closing politeness."""
    text = " ".join(_FILLER.sub("", normalise(text)).split())
    opening = _OPENERS.match(text)
    assert opening is not None
    end = len(text)
    while closer := next((c for c in _CLOSERS if text.endswith(" " + c, opening.end(), end)), None):
        end -= len(closer) + 1
    return opening[0].split(), text[opening.end() : end]


def clean(text: str) -> str:
    return split_opening(text)[1]


def is_movement_command(cleaned: str) -> bool:
    """Whether a cleaned line begins with a verb of movement and asks for no picture."""
    return bool(_MOVEMENT.match(cleaned)) and not _PICTURE.search(cleaned)

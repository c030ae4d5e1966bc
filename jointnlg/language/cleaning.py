"""People's text before it is parsed: its sentences, its fillers and politeness, and its errands."""

import re

from jointnlg.language.parsing import normalise

_FILLER = re.compile(r"\b(?:u+h+|u+m+|er+|a+h+|h+m+)\b ?")
_MISSPELT_PAST = re.compile(r"(?<!you )(?<!have )(?<!ve )\bpassed\b")  # as in "walk passed it"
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

# A name or a number always follows the first kind of abbreviation. The second may end a sentence.
_LEADING = r"(?:dr|mr|mrs|ms|mx|prof|rev|st|approx|ca|cf|vs|rm|e\.g|i\.e)\.(?: ?[a-z]\.)*"
_TRAILING = r"(?:(?:[a-z]\.){2,}|(?:ft|yds?|mins?|etc|inc|ltd|co|dept|bldg|ave|rd|jr|sr)\.)"
_NEW_SENTENCE = rf"\s*(?:(?-i:[A-Z][a-z])|(?:then|{'|'.join(MOVEMENT_VERBS)})\b)"
_ABBREVIATION = re.compile(
    r"(?<![^\W\d])(?<!['\u2019])"  # at the start of a word, or straight after a number
    rf"(?:(?<!\d){_LEADING}|{_TRAILING}(?!{_NEW_SENTENCE})|n[or]\.(?= \d))",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[!?;]|\.(?!\d)")

# Some verbs of movement also handle things. What follows the verb tells the two uses apart.
_WAYS = (
    r"left|right|\w*clockwise|north|south|east|west|straight|ahead|forwards?|a?round|closer|turns?"
    r"|degrees?|steps?|paces?|inch(?:es)?|foot|feet|met(?:er|re)s?|way|route|path\w*|corner"
    r"|junction|spot|heels?|door\w*|exit|entr\w+|opening|arch\w*|hall\w*|corridor|passage\w*|aisle"
    r"|walk\w*|landing|\w*stair\w*|flights?|lift|elevator|escalator|ramp|bridge|street|road|lane"
    r"|bus|train|tram|ride|one|little|bit|slight|to|into|towards?|through|past"
)
_ENDS_OBJECT = r"(?: (?:in|on|at|by|near|next to|beside|behind|off|from|with|when|that)\b|$)"
_PARTICLE = "(?:on|off|up|down|over)"
_ERRAND = re.compile(
    rf"turn {_PARTICLE} (?P<switched>(?:the|a|an|all|both|your|my|some) .+?){_ENDS_OBJECT}"
    rf"|turn (?P<turned>(?:the|your|my|it|them)\b.*?) {_PARTICLE}{_ENDS_OBJECT}"
    rf"|(?:take|make|move) (?:out |off )?(?P<handled>(?:the|a|an|some|me|my|it|them)\b.*?)"
    rf"{_ENDS_OBJECT}"
    r"|make (?P<made>\w+)$"
)


def _without_abbreviation_points(text: str) -> str:
    return _ABBREVIATION.sub(lambda found: found[0].replace(".", " "), text)


def sentences(text: str) -> list[str]:
    """Cut a text at ``. ; ! ?``, but not at the point in "room 2.21", "Dr. Okoro" or "e.g."."""
    return _SENTENCE_END.split(_without_abbreviation_points(text))


def split_opening(text: str) -> tuple[list[str], str]:
    """Return the opening words of a line, and the rest without fillers or closing politeness."""
    text = normalise(_without_abbreviation_points(text))
    text = " ".join(_MISSPELT_PAST.sub("past", _FILLER.sub("", text)).split())
    opening = _OPENERS.match(text)
    assert opening is not None
    end = len(text)
    while closer := next((c for c in _CLOSERS if text.endswith(" " + c, opening.end(), end)), None):
        end -= len(closer) + 1
    return opening[0].split(), text[opening.end() : end]


def clean(text: str) -> str:
    return split_opening(text)[1]


def is_errand(cleaned: str) -> bool:
    """Whether a verb of movement here handles a thing, as in "turn on the tap" or "make tea"."""
    found = _ERRAND.match(cleaned)
    if found is None:
        return False
    if thing := found["switched"] or found["turned"]:
        # Only its noun counts: one turns off the corridor, but not off the corridor light.
        return not re.search(rf"\b(?:{_WAYS})(?:$| (?:to|into|towards?)\b)", thing)
    return not re.search(rf"\b(?:{_WAYS})\b", found["handled"] or found["made"])


def is_movement_command(cleaned: str) -> bool:
    """Whether a cleaned line begins with a verb of movement, and asks for no picture or errand."""
    return bool(_MOVEMENT.match(cleaned)) and not (_PICTURE.search(cleaned) or is_errand(cleaned))

"""The counts of a corpus, as `corpus tables` and runs stored them.

Format 1 spells each key out. Format 2 numbers the keys, and may hold a second copy of the counts
under the first grammar. Both name speakers by their ids.
"""

from typing import Any

from jointnlg.core.pseudonyms import is_held_out, pseudonym
from jointnlg.core.storage import Json
from jointnlg.core.validation import Shape

VERSION = 3
_Counts = dict[str, dict[str, Any]]


class _Passages(Shape):
    speakers: Json


class _Tables(Shape):
    speakers: dict[str, _Counts]
    borrowed: _Counts = {}
    keys: list[str] | None = None
    held_out: list[str] | None = None
    passages: _Passages | None = None


def upgrade(body: Json, version: int) -> Json:
    """Return stored tables in today's format."""
    if version == VERSION:
        return body
    old = _Tables.model_validate(body)
    numbers: dict[str, int] = {}

    def numbered(counts: _Counts) -> _Counts:
        if old.keys is not None:
            return counts
        return {
            part: {str(numbers.setdefault(key, len(numbers))): n for key, n in table.items()}
            for part, table in counts.items()
        }

    held_out = filter(is_held_out, old.speakers) if old.held_out is None else old.held_out
    new = body | {
        "speakers": {pseudonym(name): numbered(each) for name, each in old.speakers.items()},
        "borrowed": numbered(old.borrowed),
        "keys": old.keys or list(numbers),
        "held_out": [pseudonym(name) for name in held_out],
    }
    if old.passages:
        speakers = {pseudonym(name): rows for name, rows in old.passages.speakers.items()}
        new["passages"] = body["passages"] | {"speakers": speakers}
    return new

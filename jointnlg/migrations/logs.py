"""Brings a study's log up to date.

Formats 1 and 2 did not record under which rules a game was played, and the second release could
add games to a system of the first. The facts that a release stored of each instruction tell them
apart, so each system is split into one for each set of rules.
"""

import hashlib
import re
import sqlite3
from pathlib import Path

from jointnlg.core.storage import Json, read_bytes

VERSION = 3

_FIRST = "release-1"
# Only the second release noted the version of its task beside an instruction.
_RULES_OF_GAMES = f"""
SELECT games.id, system, CASE
    WHEN count(facts) = 0 THEN NULL
    WHEN count(task) = 0 THEN '{_FIRST}'
    WHEN count(task) < count(facts) THEN 'releases-1-and-2'
    WHEN max(task) = 0 THEN 'release-2-v0'
    ELSE 'release-2'
END
FROM games LEFT JOIN (
    SELECT game, facts, json_extract(facts, '$.version') AS task FROM instructions
) ON game = games.id
GROUP BY games.id ORDER BY games.id
"""


def former_checksums(path: Path) -> set[str]:
    """Return the checksums that earlier releases may have stored for a file of outputs.

    Those were of its bytes, to which empty lines may have been added since.
    """
    data = read_bytes(path)
    packed = re.sub(rb"(?m)^[ \t\r]*\n", b"", data)
    return {hashlib.sha256(each).hexdigest() for each in (data, packed, packed.rstrip(b"\r\n"))}


def instruction(facts: Json) -> Json:
    """Earlier releases marked a turn's later instructions with a "then" that was never shown."""
    if "place_in_turn" in facts:
        return facts
    text = facts["text"].removeprefix("then ")
    return facts | {"text": text, "place_in_turn": "first" if text == facts["text"] else "later"}


def is_current(version: int) -> bool:
    return version == VERSION


def upgrade(db: sqlite3.Connection, version: int) -> None:
    """Rewrite a log of an earlier format as today's, within the caller's transaction."""
    games = db.execute(_RULES_OF_GAMES).fetchall()
    db.execute("ALTER TABLE systems ADD COLUMN rules TEXT")
    played = db.execute("SELECT name, checksum FROM systems WHERE simulated IS NOT NULL").fetchall()
    for name, checksum in played:
        found = {game: rules for game, system, rules in games if system == name and rules}
        # The simulated strangers were played when the system joined, as its first game was.
        own = next(iter(found.values()), _FIRST if version == 1 else "release-2")
        db.execute("UPDATE systems SET rules = ? WHERE name = ?", [own, name])
        for game, rules in found.items():
            if rules != own:
                other = f"{name} (rules {rules})"
                row = other, checksum, rules
                db.execute("INSERT OR IGNORE INTO systems VALUES (?, ?, NULL, ?)", row)
                db.execute("UPDATE games SET system = ? WHERE id = ?", [other, game])
    # The follower of version 0 was of another kind, so its features must refit nothing.
    db.execute(
        "UPDATE instructions SET facts = json_remove(facts, '$.features') "
        "WHERE json_extract(facts, '$.version') = 0"
    )
    db.execute(f"PRAGMA user_version = {VERSION}")

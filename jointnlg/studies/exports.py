"""Exports a log of games and ratings as tables, and as settings for the simulator."""

from pathlib import Path
from urllib.parse import quote

import tomli_w

from jointnlg.comparison.report_tables import as_csv
from jointnlg.core.storage import Json, claim_empty, write_atomically
from jointnlg.language.grammar import builtin_grammar
from jointnlg.studies.findings import QUALITIES, QUESTIONS, reaction_of, report
from jointnlg.studies.records import Records
from jointnlg.studies.refit import refit_limits

_GAME = (
    "game",
    "player",
    "system",
    "world",
    "ending",
    "turns",
    "satisfaction",
    *QUESTIONS,
    "comment",
    "rules",
)


def export(records: Records, folder: Path) -> tuple[list[str], list[str]]:
    """Write the tables that have any rows, and the refitted settings if there are any.

    The corpus and the settings come from the games under the latest game's rules. Games under
    other rules get a corpus of their own.

    Args:
        records: What people did, or what scripts did.
        folder: An empty or a new one.

    Returns:
        The names of the files, and notes on what was fitted and what was not.
    """
    who, found = "person" if records.who == "people" else "script", report(records)
    # Words with no reading get no reaction, as the model never rates them.
    said = [
        each
        | {"speaker": f"player {each['player']}"}
        | {"reaction": reaction_of(each) if each["readings"] else None}
        for each in records.instructions
        if each["type"] in builtin_grammar().types
    ]
    tables: dict[str, list[Json]] = {}
    for rules in records.rules():
        name = "corpus.csv" if rules == found["rules"] else f"corpus-{quote(rules, safe='')}.csv"
        tables[name] = [_corpus_row(each, who) for each in said if each["rules"] == rules]
    tables |= {
        "games.csv": [
            {key: game.get(key) for key in _GAME} | {"follower": who} for game in records.games
        ],
        "ratings.csv": [
            _rating_row(each, side, who) for each in records.ratings for side in (0, 1)
        ],
    }
    files = {name: _for_spreadsheets(as_csv(rows)) for name, rows in tables.items() if rows}
    settings: Json = {}
    if (weight := (found["paradise"] or {}).get("success_weight")) is not None:
        settings["reward"] = {"success_weight": round(weight, 3)}
    with claim_empty(folder):
        for name, text in files.items():
            write_atomically(folder / name, text)
        heard = [each for each in said if each["reaction"] and each["rules"] == found["rules"]]
        if follower := refit_limits(folder / "corpus.csv", heard, found["notes"]):
            settings["follower"] = follower
        if settings:
            source = f"# From the games of {records.who}. Use it together with corpus.csv.\n"
            write_atomically(folder / "env.toml", source + tomli_w.dumps(settings))
    return [*files, *["env.toml"] * bool(settings)], found["notes"]


def _for_spreadsheets(text: str) -> str:
    """Put a byte-order mark before any text beyond ASCII, which Excel garbles without one."""
    return text if text.isascii() else "\ufeff" + text.removeprefix("\ufeff")


def _corpus_row(said: Json, who: str) -> Json:
    """Make a corpus row. A move that may have been forgotten is left to ``follower.recall``."""
    return {
        "text": said["text"],
        "speaker": said["speaker"],
        "reaction": None if said.get("beyond_span") else said["reaction"],
        "type": said["type"],
        "need": said["need"],
        "specified": "under" if said["readings"] > 1 else "full",
        "place_in_turn": said["place_in_turn"],
        "giver": "system",
        "follower": who,
        **{key: said[key] for key in ("observed", "system", "game", "turn")},
        "shown": said.get("shown"),
    }


def _rating_row(rating: Json, side: int, who: str) -> Json:
    name = ("first", "second")[side]
    return {
        "pair": rating["id"],
        "rater": rating["person"],
        "rated_by": who,
        "act": rating["act"],
        "system": rating[name],
        "text": rating[f"{name}_text"],
        **{quality: rating[quality][side] for quality in QUALITIES},
        "preferred": int(rating["preferred"] == side),
    }

"""Exports a log of games and ratings as tables, and as settings for the simulator."""

from pathlib import Path

import tomli_w

from jointnlg.comparison.report_tables import as_csv
from jointnlg.language.grammar import builtin_grammar
from jointnlg.play.findings import QUALITIES, QUESTIONS, Records, reaction_of, report
from jointnlg.storage import Json, claim_empty, write_atomically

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
)


def export(records: Records, folder: Path) -> list[str]:
    """Write the tables that have any rows into the folder, and return the files' names."""
    who = "person" if records.who == "people" else "script"
    tables = {
        "corpus.csv": [
            _corpus_row(each, who)
            for each in records.instructions
            if each["type"] in builtin_grammar().types
        ],
        "games.csv": [
            {key: game.get(key) for key in _GAME} | {"follower": who} for game in records.games
        ],
        "ratings.csv": [
            _rating_row(each, side, who) for each in records.ratings for side in (0, 1)
        ],
    }
    files = {name: as_csv(rows) for name, rows in tables.items() if rows}
    if (weight := (report(records)["paradise"] or {}).get("success_weight")) is not None:
        source = f"# From the questionnaires of {records.who}.\n"
        files["env.toml"] = source + tomli_w.dumps({"reward": {"success_weight": round(weight, 3)}})
    with claim_empty(folder):
        for name, text in files.items():
            write_atomically(folder / name, text)
    return list(files)


def _corpus_row(said: Json, who: str) -> Json:
    """Make a corpus row. Words with no reading get no reaction, as the model never rates them."""
    return {
        "text": said["text"],
        "speaker": f"player {said['player']}",
        "reaction": reaction_of(said) if said["readings"] else None,
        "type": said["type"],
        "need": said["need"],
        "specified": "under" if said["readings"] > 1 else "full",
        "giver": "system",
        "follower": who,
        **{key: said[key] for key in ("observed", "system", "game", "turn")},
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

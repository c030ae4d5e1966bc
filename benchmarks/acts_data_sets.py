"""The look-up and the SC-LSTM on E2E, ViGGO and FewShotWOZ, with what they cost on one core.

    python benchmarks/acts_data_sets.py DATA --out DIR

DATA holds the folders e2e, viggo and fewshotwoz/train. DIR keeps the models and their outputs, so
the command goes on where it stopped.
"""

import argparse
import csv
import json
import re
from pathlib import Path

from measuring import keep_to_one_core, measure
from printing import print_table

from jointnlg import acts

SETS = ("e2e", "viggo", "fewshotwoz/train")
MODELS = (("lookup", {}), ("sclstm", {}), ("sclstm", {"keywords": "none"}))
# How people name ViGGO's genres and platforms. It shares nothing with what a model learns.
# A longer name comes before a shorter one that it holds.
MENTIONS = {
    "action-adventure": r"action[- ]adventure",
    "text adventure": r"text[- ](based )?adventure",
    "real-time strategy": r"real[- ]time( strategy)?|\brts\b",
    "turn-based strategy": r"turn[- ]based( strategy)?",
    "mmorpg": r"\bmmo\w*|massively",
    "nintendo switch": r"(nintendo )?\bswitch\b",
    "action": r"\baction",
    "adventure": r"adventur",
    "arcade": r"arcade",
    "driving/racing": r"\bdriv(ing|er)|\brac(ing|er)",
    "fighting": r"\bfight",
    "hack-and-slash": r"\bhack|\bslash",
    "indie": r"\bindie",
    "music": r"\bmusic|rhythm",
    "platformer": r"platform(er|ing)",
    "point-and-click": r"point[- ]and[- ]click",
    "puzzle": r"puzzl",
    "role-playing": r"role[- ]?play|\brpg",
    "shooter": r"\bshoot|\bfps\b",
    "simulation": r"\bsim(s|ulat\w*)?\b",
    "sport": r"\bsport",
    "strategy": r"strateg",
    "tactical": r"\btactic",
    "trivia/board game": r"trivia|board game",
    "vehicular combat": r"vehic",
    "no value of the data": r"horror|survival|stealth|sandbox|open[- ]world|\bmobile|\bwii",
    "pc": r"\bpcs?\b",
    "playstation": r"playstation|\bps\d",
    "xbox": r"xbox",
    "nintendo": r"nintendo",
}


def names_another(act: str, sentence: str) -> bool:
    """Say whether a sentence names a genre or a platform that its ViGGO act lacks."""
    slots = dict(re.findall(r"(\w+)\[([^]]*)\]", act.lower()))
    own = f"{slots.get('genres', '')}, {slots.get('platforms', '')}"
    text = sentence.lower()
    for slot in ("name", "developer", "specifier"):
        text = text.replace(slots.get(slot) or "\0", "_")
    for value, pattern in MENTIONS.items():
        text, found = re.subn(pattern, "_", text)
        parts = value.split("-") if value == "action-adventure" else [value]
        if found and not all(part in own for part in parts):
            return True
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--part", default="test")
    given, table, costs, strays = parser.parse_args(), [], [], []
    given.out.mkdir(parents=True, exist_ok=True)
    keep_to_one_core()
    for name in given.sets:
        data = given.data / name
        for kind, decoding in MODELS:
            folder = given.out / f"{name.partition('/')[0]}-{kind}"
            if not folder.exists():
                command = "-m", "jointnlg", "acts", "train", data, "--model", kind, "--out", folder
                costs.append((name, kind, *measure(*command)))
            label = kind + " without keywords" * bool(decoding)
            outputs = folder.with_name(f"{folder.name}{'-plain' * bool(decoding)}.jsonl")
            model = acts.load(folder)
            found = model.evaluate(data, part=given.part, outputs=outputs, decoding=decoding)
            shares = (f"{100 * x:.1f}" for x in (found.faithfulness, found.human_faithfulness))
            table.append((name, label, f"{found.bleu:.3f}", f"{found.err:.2f}", *shares))
            if name == "viggo":
                lines = map(json.loads, outputs.read_text().splitlines())
                strays.append((label, {(x["act"], x["outputs"][0]) for x in lines}))
    if strays:
        with (given.data / f"viggo/{given.part}.csv").open(encoding="utf-8-sig") as file:
            strays.append(("people", [(row["mr"], row["ref"]) for row in csv.DictReader(file)]))
    print_table("Scores", ("Data", "Model", "BLEU", "ERR", "Faithful %", "People %"), table)
    counts = [(who, sum(names_another(*x) for x in said), len(said)) for who, said in strays]
    print_table("ViGGO: a genre or platform that the act lacks", ("By", "In", "Of"), counts)
    print_table("Training", ("Data", "Model", "Seconds", "MB"), costs)


if __name__ == "__main__":
    main()

"""A judge of truth that shares nothing with the generator: a pretrained entailment model.

    python benchmarks/acts_judge.py --cache DIR

An act is written out as plain facts. The model then reads the output after the facts, which shows
what was added, and the facts after the output, which shows what was left out. This command checks
the judge against acts_labelled.jsonl, whose 100 outputs for invented acts are model-labelled.
An output is false there if it contradicts its act, adds a fact or leaves one out. About half were
made with the checks off, so that some are false.
"""

import argparse
import json
from functools import cached_property
from pathlib import Path

from printing import print_table

from jointnlg.acts.syntax import parse_act

MODEL = "facebook/bart-large-mnli"
LABELLED = Path(__file__).with_name("acts_labelled.jsonl")
# By a slot's key: the fact for a value, or the facts for yes and for no.
FACTS = {
    "eattype": "It is a {}.",
    "food": "It serves {} food.",
    "pricerange": "Its price range is {}.",
    "customerrating": "Its customer rating is {}.",
    "area": "It is in the {} area.",
    "near": "It is near {}.",
    "familyfriendly": ("It is family-friendly.", "It is not family-friendly."),
    "releaseyear": "The game is from {}.",
    "expreleasedate": "The game is due on {}.",
    "developer": "The game is by {}.",
    "esrb": "The game is rated {}.",
    "rating": "The game is {}.",
    "genres": "The game's genre is {}.",
    "playerperspective": "The game's perspective is {}.",
    "platforms": "The game is for {}.",
    "specifier": "The game is {}.",
    "hasmultiplayer": ("The game has multiplayer.", "The game is single-player."),
    "availableonsteam": ("The game is on Steam.", "The game is not on Steam."),
    "haslinuxrelease": ("The game is on Linux.", "The game is not on Linux."),
    "hasmacrelease": ("The game is on Mac.", "The game is not on Mac."),
    "id": "The train is {}.",
    "leaveat": "It leaves at {}.",
    "arriveby": "It arrives at {}.",
    "departure": "It leaves from {}.",
    "destination": "It goes to {}.",
    "day": "It runs on {}.",
    "time": "It takes {}.",
    "price": "It costs {}.",
    "choice": "There are {} trains.",
    "people": "It is for {} people.",
    "reference": "The reference number is {}.",
    "name": "It is called {}.",
}
QUESTIONS = {
    "leaveat": "When do you want to leave?",
    "arriveby": "When do you want to arrive?",
    "departure": "Where are you leaving from?",
    "destination": "Where are you going?",
    "day": "What day are you travelling?",
    "people": "How many tickets do you want?",
}
# What an act does, besides giving its slots.
PURPOSES = {
    "book": "We can book it.",
    "sorry": "There is no such train.",
    "select": "Which do you prefer?",
    "confirm": "Do you mean that game?",
    "recommend": "Have you heard of it?",
    "suggest": "Do you like such games?",
    "request_explanation": "Why do you think so?",
    "verify_attribute": "You said so. Do you feel the same about other such games?",
}


def facts(written: str) -> str:
    """Return an act of E2E, ViGGO or FewShotWOZ's trains as plain English."""
    act, said = parse_act(written), []
    for name in act.name.split("@"):
        for slot in (each for each in act.slots if (each.act or act.name) == name):
            fact = FACTS.get(slot.own_key, f"Its {slot.name} is {{}}.")
            if slot.closed == "?":
                topic = slot.name.replace("_", " ")
                said.append(QUESTIONS.get(slot.key, f"What {topic} do you prefer?"))
            elif isinstance(fact, tuple):
                said.append(fact[slot.closed == "no"])
            elif slot.closed != "none":
                said.append(fact.format(slot.value))
        if name == "request" and "specifier" in act.values:
            said.append("Do you know such a game?")
        said.append(PURPOSES.get(name, ""))
    return " ".join(filter(None, said))


class Judge:
    """The entailment model, with 8-bit weights. It keeps its verdicts in a folder."""

    def __init__(self, cache: Path) -> None:
        cache.mkdir(parents=True, exist_ok=True)
        self._path = cache / "verdicts.json"
        self._known = json.loads(self._path.read_text()) if self._path.exists() else {}

    @cached_property
    def _model(self):
        import torch
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        model = AutoModelForSequenceClassification.from_pretrained(MODEL).requires_grad_(False)
        torch.ao.quantization.quantize_dynamic(model.eval(), {torch.nn.Linear}, inplace=True)
        return AutoTokenizer.from_pretrained(MODEL), model

    def _relation(self, premise: str, hypothesis: str) -> str:
        if (key := f"{premise}\t{hypothesis}") not in self._known:
            tokeniser, model = self._model
            logits = model(**tokeniser(premise, hypothesis, return_tensors="pt")).logits
            self._known[key] = model.config.id2label[int(logits.argmax())]
            self._path.write_text(json.dumps(self._known))
        return self._known[key]

    def verdict(self, act: str, output: str) -> str:
        """Return "entailed" (both ways), "contradicted" (either way) or "unsure"."""
        found = {self._relation(facts(act), output), self._relation(output, facts(act))}
        if "contradiction" in found:
            return "contradicted"
        return "entailed" if found == {"entailment"} else "unsure"


VERDICTS = ("entailed", "unsure", "contradicted")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, required=True)
    judge, found = Judge(parser.parse_args().cache), {}
    for row in map(json.loads, LABELLED.read_text("utf-8").splitlines()):
        verdict = judge.verdict(row["act"], row["output"])
        for schema in (row["schema"], "total"):
            found.setdefault((schema, row["label"]), []).append(verdict)
    table = [(*key, *map(found[key].count, VERDICTS)) for key in sorted(found)]
    print_table("The judge against the labels", ("Schema", "Label", *VERDICTS), table)


if __name__ == "__main__":
    main()

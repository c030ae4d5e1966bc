"""The baseline ``expert``: the best script that we could write from the agent's observation.

Its rules have options, and ``benchmarks/tune_expert.py`` chose among them on training worlds.
"""

from collections.abc import Mapping
from math import log
from random import Random

from jointnlg.core.storage import Json
from jointnlg.dialogue.decisions import State, Suggestion
from jointnlg.language.grammar import contents_of
from jointnlg.speaker.vocabulary import Vocabulary

# Each rule is a list of choices, of which the first that is allowed is taken.
Rules = Mapping[str, str]
FOR_STRANGERS: Rules = {
    "first failure": "navigate",
    "later failure": "navigate",
    "count": "2",
    "count on the last leg": "3",
    "count on the last two legs": "2",
    "count after a failure": "2",
    "join": "and sentence",
    "level for a room": "high",
    "level at a doorway": "high",
    "level when unclear": "low",
    "level when ahead": "high",
    "level when side": "high",
    "level when behind": "low",
    "type for a room": "stop path destination",
    "type at a doorway": "stop direction path",
    "type for door": "path direction destination",
    "type for turn": "direction path destination",
    "type for goal": "stop destination path",
    "type for stairs": "path destination",
    "type for a step": "direction orientation straight",
    "detail of destination": "name position extent",
    "detail of direction": "landmark extent position name none",
    "detail of a bare turn": "landmark extent position name none",
    "detail of a path to a room": "name position extent",
    "detail of orientation": "extent none",
    "detail of path": "extent name position",
    "detail of straight": "none extent",
    "detail of stop": "name position none",
    "verb after new": "same",
    "verb after the": "same",
    "verb after side": "other",
    "verb after noun": "likeliest",
    "verb after both": "other",
    "verb after a failure": "other",
    "weight of balance": "0.5",
    "weight of balance at the end": "1",
    "synonyms": "mean the same",
}
FOR_FAMILIARS: Rules = {
    **FOR_STRANGERS,
    "weight of balance": "2",
    "type at a doorway": "direction path",
    "join": "and then",
    "level when behind": "high",
    "later failure": "switch paraphrase",
    "verb after the": "likeliest",
    "verb after side": "same",
    "verb after noun": "other",
    "level when unclear": "high",
    "type for a room": "destination",
    "type for goal": "destination stop path",
    "detail of destination": "name none",
    "detail of direction": "none",
    "detail of a bare turn": "landmark none",
    "detail of path": "none",
    "detail of a path to a room": "landmark none",
}
# The treasure hunt was tuned apart. These rules change there, by whether the follower is familiar.
IN_THE_HUNT: Mapping[str, Rules] = {
    "yes": {
        "later failure": "navigate",
        "level when side": "low",
        "detail of direction": "name none",
        "verb after the": "same",
    },
}


class Expert:
    """Names a room where that leads the follower, and else the landmark that ends the leg.

    It gives the detail that tells a landmark from its rivals, goes step by step where none does,
    says no more in a turn than people hold in mind, and changes words that have failed. It takes
    likely words, and among synonyms those that keep repetition and variation in balance. It warns
    of every alarm, and says the least that singles a button out.
    """

    suggest: Suggestion = "detailed"
    skips_forced = True

    def __init__(self, vocabulary: Vocabulary, rules: Rules | None = None) -> None:
        """Follow the tuned rules for the vocabulary's task, or the given ones for everyone."""
        self.vocabulary, self._rng = vocabulary, Random(0)
        changes = IN_THE_HUNT if "warning" in vocabulary.choices else {}
        self.rules = {
            familiar: rules or {**usual, **changes.get(familiar, {})}
            for familiar, usual in (("no", FOR_STRANGERS), ("yes", FOR_FAMILIARS))
        }

    def begin(self, rng: Random, learning: bool) -> None:
        self._rng = rng

    def learn(self, reward: float, observation: State, info: Json) -> None:
        """It learns nothing."""

    def act(self, observation: State, info: Json) -> int:
        legal: tuple[int, ...] = info["legal"]
        if len(legal) == 1:
            return legal[0]
        now, numbers = self.vocabulary.describe(observation), self.vocabulary.action_number
        rules = self.rules[now["familiar"]]
        if "suggested" in info:
            return self._word(now, rules, info)
        wanted = (numbers.get(f"{now['decision']}:{name}") for name in _wanted(now, rules))
        return next((action for action in wanted if action in legal), legal[0])

    def _word(self, now: Mapping[str, str], rules: Rules, info: Json) -> int:
        """Take the likeliest wording, but for a verb that a rule repeats or changes."""
        best = int(info["suggested"])
        last = self.vocabulary.action_number.get(f"say:{now['last_verb']}", -1)
        others: dict[int, float] = dict(zip(info["legal"], info["prior"], strict=True))
        if now["last_verb"] == "none" or last not in others:
            return self._synonym(now, rules, info)
        likeliest, repeated = others[best], others.pop(last)
        other = max(others, key=others.__getitem__) if best == last else best
        if now["place"] == "first" and now["failures"] == "2+":
            return self._rng.choices(list(others), list(others.values()))[0]
        if now["place"] == "first" and now["failures"] == "1":
            return other if rules["verb after a failure"] == "other" else best
        rule = rules[f"verb after {now['theme']}"]
        if rule == "balanced":
            return self._synonym(now, rules, info)
        if rule == "same" and 2 * repeated >= likeliest:
            return last
        return other if rule == "other" and 2 * others[other] >= likeliest else best

    def _synonym(self, now: Mapping[str, str], rules: Rules, info: Json) -> int:
        """Among variants that say the same, weigh likeliness against repeating half the words."""
        best, legal = int(info["suggested"]), info["legal"]
        parts = self.vocabulary.grammar.types[now["type"]].constituents
        place = [part.name for part in parts].index(now["decision"])
        names = (self.vocabulary.actions[action].removeprefix("say:") for action in legal)
        variants = map(parts[place].variants.__getitem__, names)
        if rules["synonyms"] == "give the same detail":
            senses: list[object] = [contents_of(each.gives) for each in variants]
        else:
            senses = [(each.gives, each.slots) for each in variants]
        weight = float(rules["weight of balance" + " at the end" * (2 * place >= len(parts))])
        scores = {
            action: log(prior) - weight * abs(balance)
            for action, sense, prior, balance in zip(
                legal, senses, info["prior"], info["balance"], strict=True
            )
            if prior and sense == senses[legal.index(best)]
        }
        return max(scores, key=scores.__getitem__, default=best) if any(info["balance"]) else best


def _wanted(now: Mapping[str, str], rules: Rules) -> list[str]:
    """Return the choices for a decision of content or plan, the best first."""
    shortcut = now["shortcut"]
    names_room, readings = shortcut in ("goal", "room", "sign"), now["readings"]
    match now["decision"]:
        case "move" | "repair":
            repairs = rules["first failure" if now["failures"] == "1" else "later failure"].split()
            return repairs if now["decision"] == "repair" or "navigate" in repairs else ["repair"]
        case "warning":
            return ["warn"]
        case "reference":
            return [now["settled_by"], "none"]
        case "count" if now["legs"] == "1":
            rule = "count on the last leg"
        case "count" if now["failures"] != "0":
            rule = "count after a failure"
        case "count":
            rule = "count on the last two legs" if now["legs"] == "2" else "count"
        case "level" if shortcut == "doorway":
            rule = "level at a doorway"
        case "level":
            unclear = readings in ("out of sight", "both")
            rule = "level when " + ("unclear" if unclear else now["way"])
            rule = "level for a room" if names_room else rule
        case "type" if now["level"] == "low":
            rule = "type for a step"
        case "type" if shortcut == "doorway":
            rule = "type at a doorway"
        case "type":
            rule = "type for " + ("a room" if names_room else now["leg"])
        case "detail":
            what = now["type"]
            if what == "direction" and now["level"] == "low":
                what = "a bare turn"
            elif what == "path" and names_room:
                what = "a path to a room"
            usual = rules.get(f"detail of {what}", "").split()
            settling = {"either": ["position", "order"], "one": []}.get(readings, [readings])
            named = usual[:1] * (names_room and usual[:1] in (["name"], ["landmark"]))
            return [*named, *settling, *usual]
        case rule:
            pass
    return rules.get(rule, "").split()

"""Sets the simulated follower beside a log's instructions, and refits its limits to them.

The follower's reaction has three sources. It forgets a move beyond the first ``span`` of a turn
unless it ``recall``s it, and then asks for help. It takes a bare instruction for an unclear one
with the chance ``doubt``. Then it draws from the reaction model, which ``--corpus`` refits.
"""

from collections.abc import Sequence
from math import log
from pathlib import Path
from statistics import fmean

from scipy.optimize import minimize_scalar

from jointnlg.core.pseudonyms import is_held_out
from jointnlg.core.storage import Json
from jointnlg.corpora.annotation import features
from jointnlg.corpora.loading import read_corpus, tables_of
from jointnlg.corpora.records import REACTIONS
from jointnlg.dialogue.live import LiveDialogue
from jointnlg.follower.reactions import ReactionModel, fit_reactions
from jointnlg.follower.simulated import FollowerSettings
from jointnlg.language.grammar import builtin_grammar
from jointnlg.language.speaking import FIRST, speak, speak_turn

FEWEST_REACTIONS = 30  # for a rate, or for a setting


def facts_of(dialogue: LiveDialogue) -> list[Json]:
    """Describe a turn's instructions, with the simulated follower's chance of each reaction."""
    follower, held, found = dialogue.follower, 0, []
    shown = speak_turn([said.instruction for said in dialogue.turn])
    for said, ways in zip(dialogue.turn, dialogue.ways, strict=True):
        command, span = said.command, follower.settings.span
        held += (moves := command.action in ("turn", "walk", "use"))
        words, join = speak(said.instruction), said.instruction.join
        facts: Json = {
            "text": words[0].upper() + words[1:] if join in (FIRST, "sentence") else words,
            "place_in_turn": "first" if join == FIRST else "later",
            "shown": shown,
            "type": said.instruction.type,
            "need": said.need,
            "readings": len(ways),
            "features": [features(command, unclear) for unclear in (False, True)],
            "bare": bool(command.bare),
            "beyond_span": moves and 0 < span < held,
            "span": span,
        }
        if command.action == "heed":
            facts["alarms"] = sorted(dialogue.game.view().at(said.start).alarms)
        if command.until and command.until.stay and ways == [""]:  # "You are in the kitchen."
            facts |= {"stays": True, "predicted": [1.0, 0.0, 0.0, 0.0]}
        else:
            facts["predicted"] = chances(facts, follower.model, follower.settings)
        found.append(facts)
    return found


def chances(facts: Json, model: ReactionModel, settings: FollowerSettings) -> list[float]:
    """Return a stranger's chance of each of ``REACTIONS`` to the instruction with these facts."""
    if not facts["readings"]:
        return [float(name == "help") for name in REACTIONS]
    unclear = 1.0 if facts["readings"] > 1 else settings.doubt * facts["bare"]
    held = settings.recall if facts["beyond_span"] else 1.0
    found = [(1 - held) * (name == "help") for name in REACTIONS]
    scales = [settings.slip_scale if name in ("undesired", "hesitate") else 1 for name in REACTIONS]
    for key, share in zip(facts["features"], (1 - unclear, unclear), strict=True):
        odds = [p * scale for p, scale in zip(model.table[tuple(key)], scales, strict=True)]
        found = [old + held * share * new / sum(odds) for old, new in zip(found, odds, strict=True)]
    return found


def _loss(predicted: Sequence[float], facts: Json) -> float:
    return -log(max(predicted[REACTIONS.index(facts["reaction"])], 1e-9))


def refit_limits(corpus: Path, heard: Sequence[Json], notes: list[str]) -> Json:
    """Fit the follower's settings to players' reactions, by maximum likelihood.

    Args:
        corpus: The exported table, from which training will fit the reaction model.
        heard: The facts of the instructions in it, each with its ``speaker`` and ``reaction``.
        notes: A list that gets a sentence on each setting, and on the fit to held-out players.

    Returns:
        The settings for ``[follower]``, or none if the log has too little to go on.
    """
    heard = [each for each in heard if "features" in each]  # which older games may lack
    fitting = [each for each in heard if not is_held_out(each["speaker"])]
    if len(fitting) < FEWEST_REACTIONS:
        if heard:
            notes.append(
                f"Too little data: the follower's settings need {FEWEST_REACTIONS} reactions of "
                f"players who are not held out, and there are {len(fitting)}."
            )
        return {}
    grammar, settings = builtin_grammar(), FollowerSettings()
    tables = tables_of(read_corpus(corpus, grammar), grammar)
    model = fit_reactions(tables, tuple(grammar.types), settings.features)
    if any(tuple(key) not in model.table for each in heard for key in each["features"]):
        notes.append("These games' follower heeded other features, so its settings are not fitted.")
        return {}
    # The model has the players' own rate of slips, which must not be scaled again.
    found: Json = {"slip_scale": 1.0, "span": fitting[-1]["span"]}
    telling = {
        "doubt": [e for e in fitting if e["bare"] and e["readings"] == 1 and not e["beyond_span"]],
        "recall": [each for each in fitting if each["beyond_span"]],
    }
    for name, cases in telling.items():
        if len(cases) < FEWEST_REACTIONS:
            notes.append(
                f"Too little data: follower.{name} is left as it is, with {len(cases)} reactions "
                f"of the {FEWEST_REACTIONS} needed."
            )
            continue
        found[name] = _likeliest(name, cases, model, settings.changed(**found))
        notes.append(f"follower.{name} is {found[name]}, from {len(cases)} reactions.")
    if len(others := [e for e in heard if is_held_out(e["speaker"])]) >= FEWEST_REACTIONS:
        settings = settings.changed(**found)
        before = fmean(_loss(each["predicted"], each) for each in others)
        after = fmean(_loss(chances(each, model, settings), each) for each in others)
        notes.append(
            f"On {len(others)} reactions of held-out players, the follower's log loss is "
            f"{before:.3f} before the refit and {after:.3f} after it. Lower is better."
        )
    return found


def _likeliest(
    name: str, cases: Sequence[Json], model: ReactionModel, settings: FollowerSettings
) -> float:
    def loss(value: float) -> float:
        trial = settings.changed(**{name: float(value)})
        return sum(_loss(chances(each, model, trial), each) for each in cases)

    return round(float(minimize_scalar(loss, bounds=(0, 1), method="bounded").x), 3)

"""Trials of a comparison that are alike but for some changes, so that every answer is known."""

from jointnlg.comparison.conditions import AGENT, plan_conditions
from jointnlg.comparison.controls import plan_controls
from jointnlg.comparison.measures import MEASURES
from jointnlg.comparison.plans import Entry
from jointnlg.dialogue.settings import EnvSettings

NOISE = [-1, 1, 0.5, -0.5, 0.2, -0.2, 0.7, -0.7, 0, 0]
USUAL = dict.fromkeys(MEASURES, 0.5) | {"reward": -100.0, "turns": 4.0}
USUAL |= {"kl": 1.77, "human_kl": 1.77, "people_ratio": 1.0}
PAPERS = {
    "bn joint": {"reward": -11.53, "kl": 2.83},
    "bn isolated": {"reward": -11.53},
    "hmm joint": {"reward": -11.64, "kl": 2.80},
    "hmm isolated": {"reward": -12.12},
    "hmm isolated-informed": {"reward": -12.12},
    **{f"{realiser} greedy": {"reward": -12.3} for realiser in ("bn", "hmm")},
    **{f"{realiser} greedy-reheard": {"reward": -12.3} for realiser in ("bn", "hmm")},
}


def planned(agent=AGENT, realisers=("bn", "hmm")):
    conditions = plan_conditions(realisers, [agent], EnvSettings(), None, None, None)
    return conditions + plan_controls(conditions)


def made_up(conditions, changes, noise=0.001, seeds=10):
    """Return the plan's entries and the trials. The noise differs by condition."""

    def noisy(value, share):
        if isinstance(value, dict):
            return {key: noisy(each, share) for key, each in value.items()}
        return value * (1 + share) if isinstance(value, float | int) else value

    def trial(number, name, seed):
        scores = noisy(USUAL | changes.get(name, {}), noise * NOISE[(seed + number) % 10])
        return {"dialogues": {"unfamiliar": "Turn left."}} | scores

    trials = {
        each.name: {seed: trial(number, each.name, seed) for seed in range(seeds)}
        for number, each in enumerate(conditions)
    }
    return [*map(Entry.of, conditions)], trials


def followers(reward, turns=4.0, **more):
    scores = {"success": 0.5, "turns": turns, "satisfaction": 0.5, "unaided": 0.5}
    return scores | {"reward": reward} | more

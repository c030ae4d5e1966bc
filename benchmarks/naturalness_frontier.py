"""What it costs in reward to sound more like people, in validation worlds.

python benchmarks/naturalness_frontier.py [--realiser hmm] [--episodes 2000]

It tries two ways. A higher temperature keeps the policy nearer to people's habits. An adversary
learns to tell the policy from people, and each choice pays a price for the log odds that it adds.
Both are scored against the fitting speakers, so the held-out ones have no part in the choice.
"""

import argparse
from collections import Counter, deque
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import pairwise
from random import Random
from statistics import fmean

from joblib import Parallel, delayed
from printing import print_table
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from jointnlg.agents.actor_critic import ActorCriticAgent
from jointnlg.agents.episodes import Episode, held_out_episodes, play, score
from jointnlg.agents.settings import agent_settings
from jointnlg.corpora.passages import START
from jointnlg.corpora.tables import Key, Plans, builtin_tables
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.evaluation.classifier import PENALTY
from jointnlg.evaluation.naturalness import separate_parsed
from jointnlg.evaluation.samples import sample_of_dialogues
from jointnlg.language.speaking import FIRST, pattern

SEED = 77  # no other figure uses it
ROWS = ((None, 0), (2.0, 0), (6.0, 0), (None, 15), (None, 50), (None, 150))  # temperature, price
SAMPLE, REFIT_EVERY = 2000, 50
HEADER = "Temperature", "Price", "Success", "Reward", "auc", "Sentences of 1/2/3+ clauses"


def features(key: Key) -> Counter[str]:
    """Count the type, words and word pairs of an instruction, or of its beginning."""
    words = pattern(key[1:]).split()
    return Counter([f"type: {key[0]}", *words, *map(" ".join, pairwise([START, *words]))])


class Adversary:
    """A logistic regression between a policy's latest instructions and people's."""

    def __init__(self, people: Sequence[Key]) -> None:
        self.people, self.rng, self.features = people, Random(SEED), cache(features)
        self.heard: deque[Key] = deque(maxlen=SAMPLE)
        self.weights: Counter[str] = Counter()
        self.by_type: dict[str, float] = {}

    def odds(self, key: Key) -> float:
        return sum(self.weights[name] * n for name, n in self.features(key).items())

    def refit(self, step: float) -> None:
        """Move only a part of the way to the new fit, or the policy would swing to and fro."""
        keys = [*self.rng.choices(self.people, k=len(self.heard)), *self.heard]
        counts = (names := DictVectorizer()).fit_transform(map(self.features, keys))
        model = LogisticRegression(C=PENALTY, max_iter=1000)
        model.fit(counts, [n >= len(self.heard) for n in range(len(keys))])
        for name, weight in zip(names.feature_names_, model.coef_[0], strict=True):
            self.weights[name] += step * (weight - self.weights[name])
        kinds = {key[0] for key in self.heard}
        self.by_type = {k: fmean(self.odds(x) for x in self.heard if x[0] == k) for k in kinds}

    def charges(self, env: NavigateEnv) -> list[float]:
        """Return the log odds that each legal choice leads to."""
        composer = env.dialogue.composer
        draft, choices = composer.draft, composer.legal.choices
        if composer.place:
            return [self.odds((draft.type, *draft.wording, choice)) for choice in choices]
        if draft.due not in ("level", "type"):
            return [0.0] * len(choices)
        types = composer.offer.levels.items()
        return [
            fmean(self.by_type.get(pair[0], 0.0) for pair in types if choice in pair)
            for choice in choices
        ]


def sentence_lengths(plans: Plans) -> str:
    lengths = Counter(min(int(length), 3) for (length,) in plans.sentences.elements())
    return "/".join(f"{100 * lengths[n] / lengths.total():.0f}" for n in (1, 2, 3))


def plans_of(episodes: Sequence[Episode]) -> Plans:
    plans = Plans()
    for episode in episodes:
        said = [each.said.instruction for each in episode.log]
        plans.add([(each.type, "sentence" if each.join == FIRST else each.join) for each in said])
    return plans


def trial(realiser: str, episodes: int, temperature: float | None, price: float) -> list[object]:
    env = NavigateEnv(realiser)
    settings = agent_settings({"episodes": episodes})
    if temperature:
        settings = settings.changed(temperature=temperature, content_temperature=temperature)
    tables = builtin_tables("r2r")
    agent = ActorCriticAgent(settings, env.vocabulary)
    adversary = Adversary(sorted(tables.pooled(tables.fitting).wordings.elements()))

    def charged(weigh: Callable, values: Sequence[float], prior: Sequence[float]) -> list[float]:
        pairs = zip(values, adversary.charges(env), strict=True)
        return weigh([value - price * odds for value, odds in pairs], prior)

    for learner in agent.learners.values() if price else ():
        learner.weights = partial(charged, learner.weights)
    for n in range(episodes):
        episode = play(env, agent, SEED, "train", n, learning=True)
        adversary.heard.extend(sample_of_dialogues([episode]).instructions[0])
        if price and (n + 1) % REFIT_EVERY == 0:
            adversary.refit(step=1 / price)
    played = list(held_out_episodes(env, agent, 500, SEED, "validation"))
    people, scores = (tables.speakers[name] for name in tables.fitting), score(played)
    auc = separate_parsed(sample_of_dialogues(played), people, SEED).auc
    figures = f"{scores.success:.1%}", f"{scores.reward:.0f}", f"{auc:.2f}"
    return [settings.temperature, price, *figures, sentence_lengths(plans_of(played))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--realiser", default="hmm")
    parser.add_argument("--episodes", type=int, default=2000)
    given = parser.parse_args()
    rows = Parallel(-1)(delayed(trial)(given.realiser, given.episodes, *row) for row in ROWS)
    people = builtin_tables("r2r").plans
    print_table(given.realiser, HEADER, [*rows, ["People", *[""] * 4, sentence_lengths(people)]])


if __name__ == "__main__":
    main()

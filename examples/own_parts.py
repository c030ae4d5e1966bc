"""A realiser, a follower and an agent of one's own. docs/extending.md explains them."""

import math
from collections import Counter
from itertools import pairwise


class WordBigrams:
    """A realiser. It only scores strings."""

    def __init__(self, smoothing=0.1):
        self.smoothing, self.pairs, self.words = smoothing, Counter(), Counter()

    def fit(self, examples):
        for text, _context, count in examples:
            for pair in pairwise(["<s>", *text.split(), "</s>"]):
                self.pairs[pair] += count
                self.words[pair[0]] += count

    def score(self, text, context):
        unseen = self.smoothing * (len(self.words) + 1)
        return sum(
            math.log((self.pairs[pair] + self.smoothing) / (self.words[pair[0]] + unseen))
            for pair in pairwise(["<s>", *text.split(), "</s>"])
        )


class Impatient:
    """A follower that asks about anything long or ambiguous."""

    def __init__(self, most_words=7):
        self.most_words = most_words

    def react(self, hearing):
        if len(hearing.readings) != 1 or len(hearing.words.split()) > self.most_words:
            return "help", ""
        return "perform", hearing.readings[0]


class Bandit:
    """An agent that prefers the actions of instructions that were performed."""

    def __init__(self, env):
        self.names, self.merit = env.vocabulary.actions, {}

    def begin(self, rng, learning):
        self.rng, self.taken = rng, []

    def act(self, observation, info):
        merits = (self.merit.get(self.names[action], 0.5) for action in info["legal"])
        weights = [p * math.exp(8 * merit) for p, merit in zip(info["prior"], merits, strict=True)]
        self.taken.append(self.rng.choices(info["legal"], weights)[0])
        return self.taken[-1]

    def learn(self, reward, observation, info):
        while "reaction" in info and self.taken:
            merit = self.merit.get(name := self.names[self.taken.pop()], 0.5)
            self.merit[name] = merit + 0.02 * ((info["reaction"] == "perform") - merit)

    def to_json(self):
        return self.merit

    def restore(self, state):
        self.merit = state

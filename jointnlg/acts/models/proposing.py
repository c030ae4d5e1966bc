"""Every model of dialogue acts proposes candidate templates, which are then reranked."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from jointnlg.acts.models.inventory import Inventory
from jointnlg.acts.models.search import Sentence, Stepper, beam, sample
from jointnlg.acts.settings import Decoding
from jointnlg.acts.syntax import Act
from jointnlg.acts.templates import Tokens

_ROWS_AT_ONCE = 2560  # unfinished sentences in one batch


class Candidate(NamedTuple):
    template: Tokens
    cost: float


class Proposer(Protocol):
    def propose(
        self, acts: Sequence[Act], decoding: Decoding, rng: np.random.Generator
    ) -> list[list[Candidate]]:
        """Return up to ``decoding.candidates`` different templates for each act."""


def over_generate(
    stepper: Callable[[Sequence[Act]], Stepper],
    costs: Callable[[Sequence[tuple[Act, Sentence]]], Sequence[float]],
    inventory: Inventory,
    acts: Sequence[Act],
    decoding: Decoding,
    rng: np.random.Generator,
) -> list[list[Candidate]]:
    """Search with a model of the next token. A beam is run once for all acts that are alike."""
    alike = {act.features: act for act in acts}
    draws = decoding.search == "sample"
    wanted, number = list(acts if draws else alike.values()), decoding.candidates
    found: list[list[Sentence]] = []
    for start in range(0, len(wanted), size := _ROWS_AT_ONCE // number):
        some = wanted[start : start + size]
        quotas = inventory.quotas(some, decoding.enforce_values)
        longest = 2 * inventory.longest + len(inventory.features)
        if draws:
            found += sample(stepper(some), quotas, number, longest, rng)
        else:
            found += beam(stepper(some), quotas, number, longest, decoding.normalise)
    keys = [[(act.features, x) for x in each] for act, each in zip(wanted, found, strict=True)]
    distinct = list(dict.fromkeys(key for each in keys for key in each))
    totals = costs([(alike[features], sentence) for features, sentence in distinct])
    candidates = {
        (features, sentence): Candidate(
            tuple(inventory.words[token] for token in sentence),
            total / (len(sentence) + 1) ** decoding.normalise,
        )
        for (features, sentence), total in zip(distinct, totals, strict=True)
    }
    lists = [[candidates[key] for key in dict.fromkeys(each)] for each in keys]
    if draws:
        return lists
    by_features = dict(zip(alike, lists, strict=True))
    return [by_features[act.features] for act in acts]


def rerank(
    candidates: Sequence[Candidate], act: Act, inventory: Inventory, decoding: Decoding
) -> list[Tokens]:
    """Sort the templates by R of equation 14, best first. A neural cost is F_f + F_b."""
    check = inventory.check(decoding.keywords)

    def cost(candidate: Candidate) -> float:
        errors, slots = check.count(candidate.template, act)
        return candidate.cost + decoding.slot_penalty * errors / max(slots, 1)

    return [candidate.template for candidate in sorted(candidates, key=cost)]

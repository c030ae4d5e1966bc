"""The realiser protocol's contract, as a check that can be run."""

import math
import random

from jointnlg.errors import SettingsError
from jointnlg.language.grammar import Grammar, InstructionType, Wording
from jointnlg.realisers.protocol import NEEDS, Context, Realiser


def check_contract(realiser: Realiser, grammar: Grammar, wordings: int = 20) -> None:
    """Try random wordings of every type in every context, and raise at the first breach."""
    rng = random.Random(0)
    for kind in grammar.types.values():
        for need in (*NEEDS, None):
            for _ in range(wordings):
                wording = tuple(rng.choice(list(part.variants)) for part in kind.constituents)
                if breach := _breach(realiser, kind, wording, Context(need)):
                    raise SettingsError(
                        f"the realiser breaks its contract for the {kind.name} instruction "
                        f"{wording} with the need {need}: {breach}."
                    )


def _breach(
    realiser: Realiser, kind: InstructionType, wording: Wording, context: Context
) -> str | None:
    chained = 1.0
    for position, part in enumerate(kind.constituents):
        row = dict(realiser.next_distribution(kind.name, wording[:position], context))
        if row.keys() != part.variants.keys():
            return f"next_distribution must give each variant of the {part.name}, and no other"
        if not all(value > 0 for value in row.values()):
            return f"every variant of the {part.name} needs a probability above 0"
        if not math.isclose(sum(row.values()), 1, rel_tol=1e-6):
            return f"the probabilities of the {part.name} sum to {sum(row.values())}, not to 1"
        if row != realiser.next_distribution(kind.name, wording[:position], context):
            return "next_distribution gave two answers to the same question"
        chained *= row[wording[position]]
    whole = realiser.probability(kind.name, wording, context)
    if not math.isclose(whole, chained, rel_tol=1e-6):
        return f"probability gives {whole}, but the constituents multiply to {chained}"
    return None

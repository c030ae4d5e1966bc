"""The protocol of a realiser, which gives the probability of an instruction's wording."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from jointnlg.core.storage import Stored
from jointnlg.language.grammar import Grammar, Wording

NEEDS = ("low", "high")


@dataclass(frozen=True)
class Context:
    """What is known of an instruction besides its words. A realiser may ignore it.

    Args:
        need: The follower's information need, "low" or "high", or None if it is unknown.
    """

    need: str | None = None


@runtime_checkable
class Realiser(Protocol):
    """A distribution over each instruction type's wordings: one variant for each constituent.

    It covers every sequence of variants, since the environment masks what is ungrammatical or
    false. The same question must always get the same answer, since answers are cached.
    """

    def probability(self, kind: str, wording: Wording, context: Context) -> float:
        """Score a finished instruction.

        Args:
            kind: The instruction's type.
            wording: The variant of each of the type's constituents, in order.
            context: What else is known of the instruction.

        Returns:
            P(words), which is the product of each variant's ``next_distribution`` value.
        """

    def next_distribution(
        self, kind: str, prefix: Wording, context: Context
    ) -> Mapping[str, float]:
        """Predict the next constituent of an unfinished instruction.

        Args:
            kind: The instruction's type.
            prefix: The variants that have been chosen so far, in order.
            context: What else is known of the instruction.

        Returns:
            The probability of every variant, by name. All are above 0, and they sum to 1.
        """


class Fitted(Realiser, Protocol):
    """A realiser that has been fitted, and that a run can store."""

    grammar: Grammar

    @property
    def parameters(self) -> int: ...

    def stored(self) -> Stored: ...

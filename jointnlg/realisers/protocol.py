"""What a realiser must answer."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from jointnlg.language.grammar import Grammar, Wording
from jointnlg.storage import Stored

NEEDS = ("low", "high")


@dataclass(frozen=True)
class Context:
    """What is known besides the words. A realiser may ignore it."""

    need: str | None = None  # the information need: one of NEEDS, or None where it is unknown


@runtime_checkable
class Realiser(Protocol):
    """A distribution over the wordings of each instruction type.

    It covers every sequence of variants. Grammar and truth are the environment's business. The
    same question must always get the same answer, since answers are cached.
    """

    def probability(self, kind: str, wording: Wording, context: Context) -> float:
        """P(words) of a finished instruction of this type."""

    def next_distribution(
        self, kind: str, prefix: Wording, context: Context
    ) -> Mapping[str, float]:
        """The probability of each variant of the constituent that follows the prefix."""


class Fitted(Realiser, Protocol):
    """One that a run can hold."""

    grammar: Grammar

    @property
    def parameters(self) -> int: ...

    def stored(self) -> Stored: ...

"""The words, acts and slots that a model has learnt."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from jointnlg.acts.readers import ActCorpus
from jointnlg.acts.slot_errors import SlotCheck, keywords, usually_quoted
from jointnlg.acts.syntax import REQUESTED, Act, Slot, feature
from jointnlg.acts.templates import Tokens, slot_token
from jointnlg.errors import ActError
from jointnlg.settings import suggest

UNKNOWN = 1  # the token of a word that training did not have. It is never generated.
_RESERVED = ("", " ")  # the boundary and that token, which no word can equal


@dataclass(frozen=True)
class Inventory:
    words: Sequence[str]
    features: Sequence[str]  # the dimensions of the act's vector
    slots: Sequence[str]
    required: Sequence[str]  # slots whose values a sentence must quote
    constants: Mapping[str, str]  # the one value of a slot that is optional and never varies
    keywords: Mapping[str, Mapping[str, Sequence[str]]]  # by the setting of that name
    longest: int  # training sentence

    @classmethod
    def of(cls, corpus: ActCorpus) -> "Inventory":
        pairs, values = corpus.pairs("train"), defaultdict(set)
        for act, _ in pairs:
            for key, some in act.values.items():
                values[key].update(some)
        words = sorted({word for _, template in pairs for word in template})
        listed = corpus.check.quoted if corpus.check else usually_quoted(pairs, 0.5)
        required = {*listed, *usually_quoted(pairs, 0.9)}
        learnt = keywords(pairs)
        return cls(
            [*_RESERVED, *words],
            sorted({name for act, _ in pairs for name in act.features}),
            sorted({slot.key for act, _ in pairs for slot in act.slots}),
            sorted(key for key in required if slot_token(key) in words),
            {
                slot_token(key): min(some)
                for key, some in sorted(values.items())
                if len(some) == 1 and key not in required
            },
            {"corpus": corpus.check.keywords if corpus.check else learnt, "learnt": learnt},
            max(len(template) for _, template in pairs),
        )

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    @cached_property
    def _dimensions(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.features)}

    def tokens(self, template: Tokens) -> list[int]:
        return [self.numbers.get(word, UNKNOWN) for word in template]

    def dimensions(self, act: Act) -> list[int]:
        return [self._dimensions[name] for name in act.features if name in self._dimensions]

    def check(self, keywords: str) -> SlotCheck:
        """Return the slot check that the reranker uses under this ``keywords`` setting."""
        return SlotCheck(self.required, self.keywords.get(keywords, {}))

    def silences(self) -> list[tuple[int, int]]:
        """Pair each slot token with each feature that it expresses, for the heuristic gates."""
        pairs = ((slot_token(name.partition("#")[0]), n) for n, name in enumerate(self.features))
        return [(self.numbers[token], number) for token, number in pairs if token in self.numbers]

    def merged(self, act: Act) -> Act:
        """Join a slot's values into one where it has more of them than training ever showed."""
        slots: list[Slot] = []
        last: dict[str, int] = {}
        repeats: Counter[str] = Counter()
        for slot in act.slots:
            if slot.closed is None:
                repeats[slot.key] += 1
                known = feature(slot.key, None, repeats[slot.key]) in self._dimensions
                if not known and slot.key in last:
                    before = slots[last[slot.key]]
                    slots[last[slot.key]] = Slot(slot.name, f"{before.value} and {slot.value}")
                    continue
                last[slot.key] = len(slots)
            slots.append(slot)
        return Act(act.name, tuple(slots))

    def refuse_unknown(self, act: Act) -> None:
        if act.features[0] not in self._dimensions:
            names = [name.removesuffix("()") for name in self.features if name.endswith("()")]
            raise ActError(f"the model never saw the act {act.name!r}. {suggest(act.name, names)}")
        for slot in act.slots:
            if slot.key not in self.slots:
                raise ActError(
                    f"the model never saw the slot {slot.name!r}. {suggest(slot.key, self.slots)}"
                )
            if feature(slot.key, slot.closed) not in self._dimensions:
                seen = [
                    _as_written(name)
                    for name in self.features
                    if name.partition("=")[0] == slot.key and "#" not in name
                ]
                how = f"with the value {slot.value!r}" if slot.value else "without a value"
                raise ActError(
                    f"the model never saw the slot {slot.name!r} {how}. "
                    f"It knows: {', '.join(seen)}."
                )


def _as_written(name: str) -> str:
    return name.removesuffix(f"={REQUESTED}") if "=" in name else f"{name}=VALUE"

"""The words, acts and slots that a model has learnt."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from jointnlg.acts.corpus import ActCorpus
from jointnlg.acts.lexicon import OTHER, Lexicon
from jointnlg.acts.polarity import PolarityJudge
from jointnlg.acts.settings import NeuralSettings
from jointnlg.acts.slot_errors import SlotCheck, keywords, usually_quoted
from jointnlg.acts.syntax import REQUESTED, Act, Slot, feature
from jointnlg.acts.templates import SLOT, Pairs, Tokens, slot_token
from jointnlg.core.errors import ActError
from jointnlg.core.settings import suggest
from jointnlg.realisers.sclstm.settings import Design

UNKNOWN = 1  # the token of a word that training did not have. It is never generated.
_RESERVED = ("", " ")  # the boundary and that token, which no word can equal
_SMALL, _LARGEST = 1000, 4000  # vocabularies; one that is not small does without its rare words
_RARE = 2  # uses


@dataclass(frozen=True)
class Inventory:
    """What training showed. A model without a lexicon says a value only by copying it."""

    words: Sequence[str]
    features: Sequence[str]  # the dimensions of the act's vector
    slots: Sequence[str]
    required: Sequence[str]  # slots whose values a sentence must quote
    constants: Mapping[str, str]  # the one value of a slot that is optional and never varies
    keywords: Mapping[str, Mapping[str, Sequence[str]]]  # by the setting of that name
    longest: int  # training sentence
    lexicon: Lexicon | None = None
    polarity: Mapping[str, float] = field(default_factory=dict)  # with a lexicon, a judge's weights

    @classmethod
    def of(cls, corpus: ActCorpus, lexicon: Lexicon | None = None) -> "Inventory":
        """Learn the inventory from the training split."""
        pairs, values = learnt_pairs(corpus, "train", lexicon), defaultdict(set)
        for act, _ in pairs:
            for key, some in act.values.items():
                values[key].update(some)
        words = _vocabulary(pairs, lexicon)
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
            lexicon,
            PolarityJudge.of(learnt, pairs).weights if lexicon else {},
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

    @cached_property
    def guarded(self) -> dict[str, list[int]]:
        """Return the tokens that an act may use only if it has a certain topic, by that topic."""
        tokens = defaultdict(list)
        for word, meanings in self.lexicon.cues.items() if self.lexicon else ():
            for meaning in meanings if word in self.numbers else ():
                tokens[meaning].append(self.numbers[word])
        return dict(tokens)

    def design(self, settings: NeuralSettings) -> Design:
        """Return the sizes and gates of a network with these words and features."""
        sizes = len(self.words), len(self.features), 1 + settings.backward
        return Design(*sizes, settings.cell, settings.gate, self._silences())

    def _silences(self) -> list[tuple[int, int]]:
        """Pair each slot token with each feature that it expresses, for the heuristic gates."""
        pairs = ((slot_token(name.partition("#")[0]), n) for n, name in enumerate(self.features))
        return [(self.numbers[token], number) for token, number in pairs if token in self.numbers]

    def planned(self, act: Act) -> Act:
        """Return the act as the model is to say it."""
        return self._merged(self.lexicon.planned(act) if self.lexicon else act)

    def _merged(self, act: Act) -> Act:
        """Join a slot's values into one where it has more of them than training ever showed."""
        link = ", " if self.lexicon and not {"and", "or"} & self.numbers.keys() else " and "
        slots: list[Slot] = []
        last: dict[str, int] = {}
        repeats: Counter[str] = Counter()
        for slot in act.slots:
            if slot.closed is None and not slot.is_item:
                repeats[slot.key] += 1
                known = feature(slot.key, None, repeats[slot.key]) in self._dimensions
                if not known and slot.key in last:
                    before = slots[last[slot.key]]
                    slots[last[slot.key]] = replace(slot, value=f"{before.value}{link}{slot.value}")
                    continue
                last[slot.key] = len(slots)
            slots.append(slot)
        return replace(act, slots=tuple(slots))

    def unsaid(self, act: Act, tokens: Sequence[str]) -> list[Slot]:
        """Return the slots whose values these tokens cannot say, in a model without a lexicon.

        A value needs its slot's token, unless it is the only one that the slot ever had.
        """
        if self.lexicon:
            return []
        return [
            slot
            for slot in act.slots
            if slot.closed is None and slot_token(slot.key) not in tokens
            if self.constants.get(slot_token(slot.key), "").lower() != str(slot.value).lower()
        ]

    def refuse_unknown(self, act: Act) -> None:
        """Refuse a planned act with a name, a slot or a value that training did not teach."""
        for name in act.names:
            if f"{name}()" not in self._dimensions:
                names = [each.removesuffix("()") for each in self.features if each.endswith("()")]
                raise ActError(f"the model never saw the act {name!r}. {suggest(name, names)}")
        if self.lexicon:
            self.lexicon.refuse_unknown(act)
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
                    if name != feature(slot.key, OTHER)
                ]
                how = f"with the value {slot.value!r}" if slot.value else "without a value"
                raise ActError(
                    f"the model never saw the slot {slot.name!r} {how}. "
                    f"It knows: {', '.join(seen)}."
                )
        if unsaid := self.unsaid(act, self.words):
            raise ActError(
                f"the model cannot say {unsaid[0].value!r} for the slot {unsaid[0].name!r}: it "
                "only copies values, and its sentences never quote this slot. Train it again, on "
                "rows with that value."
            )


def learnt_pairs(corpus: ActCorpus, part: str, lexicon: Lexicon | None) -> Pairs:
    """Return a part's acts and templates in the form that a model of the next word learns from."""
    return lexicon.generalised(corpus.reusable(part)) if lexicon else corpus.pairs(part)


def _vocabulary(pairs: Pairs, lexicon: Lexicon | None) -> list[str]:
    """Return the words that may be said. Rare words cost time, and often belong to one value."""
    counts = Counter(word for _, template in pairs for word in template)
    if lexicon is None or len(counts) <= _SMALL:
        return sorted(counts)
    worded = lexicon.wordable
    needed = (w for w in counts if w.startswith(SLOT) or worded & {*lexicon.cues.get(w, ())})
    common = (word for word, count in counts.most_common(_LARGEST) if count > _RARE)
    return sorted({*needed, *common})


def _as_written(name: str) -> str:
    return name.removesuffix(f"={REQUESTED}") if "=" in name else f"{name}=VALUE"

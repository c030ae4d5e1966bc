"""The words, acts and slots that a model has learnt."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from jointnlg.acts.corpus import ActCorpus
from jointnlg.acts.lexicon import OTHER, Lexicon
from jointnlg.acts.polarity import PolarityJudge
from jointnlg.acts.settings import NeuralSettings
from jointnlg.acts.slot_errors import SlotCheck, keywords, usually_quoted
from jointnlg.acts.syntax import REQUESTED, Act, Slot, feature
from jointnlg.acts.templates import SLOT, Pairs, Tokens, runs, shared_runs, slot_token, with_values
from jointnlg.core.errors import ActError
from jointnlg.core.settings import suggest
from jointnlg.realisers.sclstm.settings import Design

UNKNOWN = 1  # the token of a word that training did not have. It is never generated.
_RESERVED = ("", " ")  # the boundary and that token, which no word can equal
_SMALL, _LARGEST = 1000, 4000  # vocabularies; one that is not small does without its rare words
_RARE = 2  # uses
_FEW = 1000  # sentences, below which a generator garbles what people did not write before it


@dataclass(frozen=True)
class Inventory:
    """What training showed, and so what may be said."""

    words: Sequence[str]
    features: Sequence[str]  # the dimensions of the act's vector
    slots: Sequence[str]
    required: Sequence[str]  # slots whose values a sentence must quote
    constants: Mapping[str, str]  # the one value of a slot that is optional and never varies
    keywords: Mapping[str, Mapping[str, Sequence[str]]]  # by the setting of that name
    longest: int  # training sentence
    lexicon: Lexicon
    polarity: Mapping[str, float]  # the weights of a judge of yes and no
    runs: Sequence[str] | None  # the only runs of words that may be said, or None for any

    @classmethod
    def of(cls, corpus: ActCorpus, lexicon: Lexicon, generates: bool) -> "Inventory":
        """Learn from the training split, for a model that generates or one that only repeats."""
        pairs, values = learnt_pairs(corpus, "train", lexicon), defaultdict(set)
        for act, _ in pairs:
            for key, some in act.values.items():
                values[key].update(some)
        words = _vocabulary(pairs, lexicon)
        listed = corpus.check.quoted if corpus.check else usually_quoted(pairs, 0.5)
        required = {*listed, *usually_quoted(pairs, 0.9)}
        learnt, may_garble = keywords(pairs), generates and len(pairs) < _FEW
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
            PolarityJudge.of(learnt, pairs).weights,
            sorted(shared_runs(template for _, template in pairs)) if may_garble else None,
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
    def _known_runs(self) -> frozenset[str]:
        return frozenset(self.runs or ())

    def is_sound(self, act: Act, template: Tokens) -> bool:
        """Say whether a generated template can be trusted to be a sentence for this kind of act.

        After little training, people must have written every stretch of it.
        """
        if self.runs is not None and not (
            runs(template) <= self._known_runs and self._dimensions.keys() >= {*act.features}
        ):
            return False
        return self.lexicon.reader.shows_kind(act, template)

    @cached_property
    def _judge(self) -> PolarityJudge:
        return PolarityJudge(self.keywords["learnt"], self.polarity)

    def is_true(self, act: Act, template: Tokens, keywords: str = "corpus") -> bool:
        """Judge whether a template says all of a planned act and nothing else."""
        if self._miscopies(act, template) or self.check(keywords).count(template, act)[0]:
            return False
        if any(self.lexicon.is_foreign(word, act) for word in template):
            return False
        if keywords == "none":
            return True
        misread = self.lexicon.misread(act, template)
        # A part seldom shows its act's kind, and a keyword's neighbours tell yes from no better.
        misread -= {"", *(self.keywords["learnt"] if self.polarity else ())}
        return not (misread or self._judge.doubts(act, template))

    def _miscopies(self, act: Act, template: Tokens) -> bool:
        """Say whether a value lacks its token, or a token its value. A constant needs neither."""
        for token, (_, is_value) in zip(template, with_values(template, act), strict=True):
            if token.startswith(SLOT) and not is_value and token not in self.constants:
                return True
        return any(
            template.count(token := slot_token(key)) < len(values)
            and [self.constants.get(token, "").lower()] != [*map(str.lower, values)]
            for key, values in act.values.items()
        )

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
        return self._merged(self.lexicon.planned(act))

    def _merged(self, act: Act) -> Act:
        """Join a slot's values into one where it has more of them than training ever showed."""
        link = " and " if {"and", "or"} & self.numbers.keys() else ", "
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

    def knows(self, act: Act) -> bool:
        """Say whether ``refuse_unknown`` lets a planned act pass."""
        try:
            self.refuse_unknown(act)
        except ActError:
            return False
        return True

    def refuse_unknown(self, act: Act) -> None:
        """Refuse a planned act with a name, a slot or a value that training did not teach."""
        for name in act.names:
            if f"{name}()" not in self._dimensions:
                names = [each.removesuffix("()") for each in self.features if each.endswith("()")]
                raise ActError(f"the model never saw the act {name!r}. {suggest(name, names)}")
        self.lexicon.refuse_unknown(act)
        for slot in act.slots:
            if slot.own_key not in self.slots:
                raise ActError(
                    f"the model never saw the slot {slot.name!r}. {suggest(slot.key, self.slots)}"
                )
            if feature(slot.own_key, slot.closed) not in self._dimensions:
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


def learnt_pairs(corpus: ActCorpus, part: str, lexicon: Lexicon) -> Pairs:
    """Return a part's acts and templates in the form that a model of the next word learns from."""
    return lexicon.generalised(corpus.reusable(part))


def _vocabulary(pairs: Pairs, lexicon: Lexicon) -> list[str]:
    """Return the words that may be said. Rare words cost time, and often belong to one value."""
    counts = Counter(word for _, template in pairs for word in template)
    if len(counts) <= _SMALL:
        return sorted(counts)
    worded = lexicon.wordable
    needed = (w for w in counts if w.startswith(SLOT) or worded & {*lexicon.cues.get(w, ())})
    common = (word for word, count in counts.most_common(_LARGEST) if count > _RARE)
    return sorted({*needed, *common})


def _as_written(name: str) -> str:
    return name.removesuffix(f"={REQUESTED}") if "=" in name else f"{name}=VALUE"

"""How the training sentences say values: by a copy, item by item, or in words of their own."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from jointnlg.acts.alignment import paraphrased_slots, worded
from jointnlg.acts.classifier import ValueReader
from jointnlg.acts.corpus import ActCorpus
from jointnlg.acts.cues import learn_cues
from jointnlg.acts.lists import ListStyle, itemised
from jointnlg.acts.syntax import Act, Slot
from jointnlg.acts.templates import Pairs, Tokens
from jointnlg.core.errors import ActError

OTHER = "*"  # in a network's training, any worded value that it will not be asked to word
_COPIED = 0.1  # of a slot's values, the least share quoted for any new one to be copied
_VALUE_COPIED = 0.25  # of a value's sentences, the least share that quote it for it to be copied
_HABIT = 4  # sentences, from which an act's way with a slot counts
_HINTS = 60  # the most values of a slot that a model is told apart from their copies
_SHOWN = 30  # values in a message


@dataclass(frozen=True)
class Lexicon:
    """What a model has learnt about values. A value is written with its slot, as ``price=low``.

    Args:
        lists: By the key of each slot that holds lists, how they are said.
        closed: By the key of each slot that cannot copy a new value, the values that it knows.
        worded: The values that are said in words of their own. All others are copied.
        by_act: Exceptions to that, by a slot of an act, as in ``confirm(name)``: None where the act
            always copies the slot, and else the only values that it can say, which are worded.
        hinted: The values that the model is conditioned on even where they are copied.
        cues: By word, the values of which an act must have one for the word to be said.
        reader: Reads the values from a sentence.
    """

    lists: Mapping[str, ListStyle]
    closed: Mapping[str, Sequence[str]]
    worded: Sequence[str]
    by_act: Mapping[str, Sequence[str] | None]
    hinted: Sequence[str]
    cues: Mapping[str, Sequence[str]]
    reader: ValueReader

    @classmethod
    def of(cls, corpus: ActCorpus, forms: Collection[str], most: int | None) -> "Lexicon":
        """Learn a lexicon from the training split.

        Args:
            corpus: The corpus.
            forms: Words that agree with the next one, and so are no cues for it.
            most: The most values of one slot that may be worded, or None for any number.
        """
        reusable = corpus.reusable("train")
        pairs = reusable if corpus.lists_its_slots else corpus.aligned("train")
        lists = {key: ListStyle.of(key, reusable) for key in corpus.lists}
        free = {*forms, *(word for x in lists.values() for link in x.links for word in link)}
        cues = learn_cues(corpus.tokeniser, reusable)
        cues = {word: meanings for word, meanings in cues.items() if word not in free}
        cued = {meaning for meanings in cues.values() for meaning in meanings}
        slots = [slot for act, _ in pairs for slot in act.valued]
        copies, given = Counter(s.meaning for s in slots if not s.is_worded), Counter[str]()
        by_key: dict[str, dict[str, str]] = defaultdict(dict)
        for slot in slots:
            given[slot.meaning] += 1
            by_key[slot.key].setdefault(slot.meaning, str(slot.value))
        closed, own_words, hinted, paraphrased = {}, [], [], paraphrased_slots(pairs)
        for key, written in sorted(by_key.items()):
            values = sorted(written, key=lambda each: (-given[each], each))
            is_open = sum(copies[v] for v in values) >= _COPIED * sum(given[v] for v in values)
            rarely = [v for v in values if copies[v] < _VALUE_COPIED * given[v]]
            said = [v for v in rarely if not is_open or v in cued][:most]
            own_words += said
            if not is_open:
                unsaid = {*rarely} - {*said}
                closed[key] = [written[each] for each in values if each not in unsaid]
            if key in paraphrased and key not in corpus.lists and 1 < len(values) <= _HINTS:
                hinted += [each for each in values if given[each] > 2]
        by_act = _by_act(pairs, paraphrased - closed.keys(), most)
        reader = ValueReader.of(pairs)
        return cls(lists, closed, sorted(own_words), by_act, sorted(hinted), cues, reader)

    @cached_property
    def _worded(self) -> frozenset[str]:
        return frozenset(self.worded)

    @cached_property
    def wordable(self) -> frozenset[str]:
        """Return the values that some act says in words of their own."""
        return self._worded.union(*filter(None, self.by_act.values()))

    @cached_property
    def _hinted(self) -> frozenset[str]:
        return frozenset(self.hinted)

    @cached_property
    def _known(self) -> dict[str, set[str]]:
        return {key: {*map(str.lower, values)} for key, values in self.closed.items()}

    def _is_unknown(self, slot: Slot) -> bool:
        is_valued = slot.is_worded or not slot.closed
        known = self._known.get(slot.key)
        return is_valued and known is not None and str(slot.value).lower() not in known

    def with_hints(self, act: Act) -> Act:
        """Return the act with a feature for each value that the model is conditioned on."""
        hints = sorted(each.replace("=", "~", 1) for each in act.meanings & self._hinted)
        return replace(act, hints=tuple(hints)) if hints else act

    def planned(self, act: Act) -> Act:
        """Return the act as it is to be said: lists in items, and each value copied or worded."""
        act = itemised(act, self.lists)
        return self.with_hints(worded(act, {x.meaning for x in act.slots if self._words(act, x)}))

    def _words(self, act: Act, slot: Slot) -> bool:
        if (place := _place(act, slot)) in self.by_act:
            return slot.meaning in (self.by_act[place] or ())
        return slot.meaning in self._worded or self._is_unknown(slot)

    def generalised(self, pairs: Pairs) -> Pairs:
        """Return aligned pairs as a network learns from them, with hints and with ``OTHER``."""

        def general(act: Act) -> Act:
            others = [x for x in act.slots if x.is_worded and x.meaning not in self.wordable]
            slots = tuple(replace(x, value=OTHER) if x in others else x for x in act.slots)
            return replace(act, slots=slots) if others else act

        return [(general(self.with_hints(act)), template) for act, template in pairs]

    def list_style(self, key: str) -> ListStyle:
        """Return how several values of a slot are joined."""
        return self.lists.get(key) or ListStyle([])

    def misread(self, act: Act, template: Tokens) -> set[str]:
        """Return the keys of the slots that a template seems to leave out, add or get wrong.

        The reader also guesses at values that often go with the act's others. So a value that
        people mostly copy counts as paraphrased only if the template has a word for it.
        """

        def is_guess(meaning: str) -> bool:
            key, _, value = meaning.partition("=")
            return not (
                meaning in self.wordable
                or Slot(key, value).closed
                or any(meaning in self.cues.get(word, ()) for word in template)
                or self.reader.has_word_for(meaning, template)
            )

        read = self.reader.errors(act, template, is_wary=True)
        wrong = [each for each in read if each in act.meanings or not is_guess(each)]
        wrong += [slot.meaning for slot in act.slots if slot.is_worded and is_guess(slot.meaning)]
        return {each.partition("=")[0] for each in wrong}

    def is_foreign(self, word: str, act: Act) -> bool:
        """Say whether the word is a cue for values that the act lacks."""
        return word in self.cues and act.topics.isdisjoint(self.cues[word])

    def refuse_unknown(self, act: Act) -> None:
        """Refuse a value that can be neither copied nor said from training."""
        for slot in act.slots:
            if self._is_unknown(slot):
                raise _refusal(slot, "its sentences", self.closed[slot.key])
            if not slot.closed and (known := self.by_act.get(_place(act, slot))):
                values = [each.partition("=")[2] for each in known]
                raise _refusal(slot, f"the sentences of {slot.act or act.name!r}", values)


def _refusal(slot: Slot, sentences: str, known: Sequence[str]) -> ActError:
    more = f" and {len(known) - _SHOWN} more" * (len(known) > _SHOWN)
    shown = f"It knows: {', '.join(sorted(known[:_SHOWN]))}{more}."
    return ActError(
        f"the model cannot say {slot.value!r} for the slot {slot.name!r}: training has no words "
        f"for that value, and {sentences} do not quote this slot. "
        + (shown if known else "Train it again, on rows with that value.")
    )


def _place(act: Act, slot: Slot) -> str:
    return f"{slot.act or act.name}({slot.key})"


def _by_act(pairs: Pairs, keys: Collection[str], most: int | None) -> dict[str, list[str] | None]:
    """Find the acts that treat one of these slots in one way, as where a verb demands a case."""
    slots, found = defaultdict(list), dict[str, list[str] | None]()
    for act, _ in pairs:
        for slot in act.valued:
            if slot.key in keys:
                slots[_place(act, slot)].append(slot)
    for place, some in sorted(slots.items()):
        unquoted = Counter(slot.meaning for slot in some if slot.is_worded)
        if len(some) >= _HABIT and unquoted.total() > (1 - _COPIED) * len(some):
            found[place] = [meaning for meaning, _ in unquoted.most_common(most)]
        elif len(some) >= _HABIT and not unquoted:
            found[place] = None
    return found

"""Cuts the training sentences into parts, and composes a plain sentence for an act from them.

A part is a sentence ("the price is X ."), a sentence up to one of its phrases ("there is a train"),
or a phrase that can be added to one ("leaving at X"). Each says certain slots of one kind of act.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from jointnlg.acts.alignment import unworded, worded
from jointnlg.acts.lexicon import Lexicon
from jointnlg.acts.syntax import REQUESTED, Act, Slot, feature
from jointnlg.acts.templates import (
    AGAIN,
    SLOT,
    Pairs,
    Tokens,
    runs,
    sentences,
    shared_runs,
    slot_token,
    without_final_mark,
)

_LONGEST_PHRASE = 4  # words before its value
_SHORTEST_HEAD = 3  # words of a sentence that has been cut short
_JOINT = 15.0  # the cost of one more part, or of saying a value again, where a typical word costs 2
_ODD = 5.0  # the cost of a run of words that no two sentences share
_UNNAMED = 30.0  # and of a value that could be taken for another slot's
_HEAD_ALONE = 0.7  # what a first part without a slot is worth, in slots
_KEPT = 3  # wordings of each set of slots
_LAST = 99  # the place of a slot that is given by its name


class Part(NamedTuple):
    """Words that say some slots of one kind of act."""

    cost: float  # which is high where its words are unusual for its slots
    name: str
    features: tuple[str, ...]  # "day" for a copied value, and else as "day=?" or "wifi=no"
    words: Tokens
    mark: str  # the final one, if the sentence had any
    place: int  # how many sentences came before it, or -1 for a phrase


@dataclass(frozen=True)
class Phrasebook:
    """The parts of the training sentences.

    Args:
        parts: The parts, cheapest first.
        plain: The act that states most values. Other acts may borrow its parts.
    """

    parts: Sequence[Part] = ()
    plain: str = ""

    @classmethod
    def of(
        cls, pairs: Pairs, lexicon: Lexicon, is_true: Callable[[Act, Tokens], bool]
    ) -> "Phrasebook":
        """Cut up aligned templates, and keep the parts that are judged true of their slots."""
        uses = _phrases(pairs)
        joints = {words for (_, words), count in uses.items() if count > 1}
        whole = [*_sentences(pairs, lexicon)]
        found = [*whole, *(cut for each in whole for cut in _cut_short(*each, joints))]
        found += [(Act(name, (Slot(x[-1].removeprefix(SLOT), "_"),)), x, -1) for name, x in uses]
        cost, parts = _costs(pairs), {}
        for act, words, place in found:
            features = tuple(sorted({feature(slot.key, slot.closed) for slot in act.slots}))
            body = without_final_mark(words)
            mark = "".join(words[len(body) :])
            parts[Part(cost(words, act), act.name, features, body, mark, place)] = act
        kept, counts = [], Counter[object]()
        for part in sorted(parts):
            kind = part.name, part.features, part.place < 0
            if counts[kind] < _KEPT and len(part.words) > 1 and is_true(parts[part], part.words):
                counts[kind] += 1
                kept.append(part)
        stating = Counter(x.act or act.name for act, _ in pairs for x in act.valued)
        return cls(kept, max(stating, key=stating.__getitem__, default=""))

    @cached_property
    def _by_name(self) -> dict[str, list[Part]]:
        found = defaultdict(list)
        for part in self.parts:
            found[part.name].append(part)
        return found

    def compose(self, planned: Act, lexicon: Lexicon) -> tuple[Act, Tokens] | None:
        """Say each act of a row in turn, with the questions last.

        What no part says is given by its name, as long as parts say about half of the slots.

        Returns:
            The act, with the values worded that the parts have words for, and its template. None
            if the parts do not suffice.
        """
        act, said = unworded(planned), list[Part]()
        for name in act.name.split("@"):
            parts = self._cover(act, name, lexicon)
            if not parts:
                return None
            said += sorted(parts, key=lambda part: part.place)
        named = sum(part.place == _LAST for part in said)
        if named == len(said) or 2 * named > len(act.slots) + 1:
            return None
        said.sort(key=lambda part: part.mark == "?")
        act = worded(act, {each for part in said for each in part.features})
        template: list[str] = []
        for part in said:
            words = [word + AGAIN * (word[:5] == SLOT and word in template) for word in part.words]
            mark = part.mark or "." * (part is not said[-1])
            template += [*words, *mark]
        return act, tuple(template)

    def _cover(self, act: Act, name: str, lexicon: Lexicon) -> list[Part]:
        """Choose parts greedily, by their cost for each slot that is still to be said."""
        slots = [x for x in act.slots if (x.act or act.name) == name and x.closed != "none"]
        slots = [x for n, x in enumerate(slots) if x.closed != REQUESTED or x not in slots[:n]]
        counts = Counter(slot.own_key for slot in slots)
        if any(slot.closed and counts[slot.own_key] > 1 for slot in slots):
            return []  # Parts would not show which thing has which answer.
        left = {slot.own_key: slot for slot in slots}
        offered = {feature(x.own_key, x.closed) for x in slots}
        offered |= {feature(k, str(x.value).lower()) for k, x in left.items() if counts[k] == 1}
        usable = [
            fitted
            for owner in dict.fromkeys((name, self.plain))
            for part in self._by_name.get(owner, ())
            if offered.issuperset(part.features)
            if not any(lexicon.is_foreign(word, act) for word in part.words)
            for fitted in _fitted(part, left, counts, lexicon)
        ]
        chosen: list[Part] = []
        while left or not chosen:
            hosts = [n for n, part in enumerate(chosen) if "=" not in "".join(part.features)]
            copied = {each for part in chosen for each in part.features if counts[each] == 1}
            costs = {}
            for part in usable:
                new = [each for each in part.features if each.partition("=")[0] in left]
                again = {*part.features} - {*new}
                if not chosen and part.name == name and part.place >= 0:  # It shows the act's kind.
                    costs[part] = (part.cost + _JOINT) / max(len(new), _HEAD_ALONE)
                elif chosen and new and again <= copied and (hosts or part.place >= 0):
                    costs[part] = (part.cost + _JOINT * (1 + len(again))) / len(new)
            if not costs:
                break
            best = min(costs, key=costs.__getitem__)
            for each in best.features:
                left.pop(each.partition("=")[0], None)
            if best.place >= 0:
                chosen.append(best)
            else:
                at = min(hosts, key=lambda n: chosen[n].mark == "?")
                chosen[at] = chosen[at]._replace(words=chosen[at].words + best.words)
        if not chosen and not left:
            asks = {part.mark for part in self._by_name.get(name, ())} == {"?"}
            return [
                Part(0, "", (), tuple(name.replace("_", " ").split()), "?" if asks else ".", _LAST)
            ]
        kind = "" if chosen or name == self.plain else name
        return chosen + [_by_its_name(slot, counts[key], kind) for key, slot in left.items()]


def _fitted(
    part: Part, slots: dict[str, Slot], counts: Counter[str], lexicon: Lexicon
) -> Iterator[Part]:
    """Yield the part with the act's own tokens, and a place for each value, if it can have them."""
    words = part.words
    for key in (each for each in part.features if "=" not in each):
        token = slot_token(key)
        words = lexicon.list_style(key).resized(words, token, counts[key])
        if words.count(token) != counts[key]:
            return
        words = tuple(slot_token(slots[key].key) if word == token else word for word in words)
    yield part._replace(words=words)


def _by_its_name(slot: Slot, values: int, kind: str) -> Part:
    """Return words such as "Pets: no." or "Day?", after any kind of act that no part shows."""
    label = slot.name.removeprefix(f"{slot.act}.").lower().replace("_", " ").split()
    if slot.closed == REQUESTED:
        return Part(0, "", (), tuple(label), "?", _LAST)
    value = slot.closed.split("_") if slot.closed else ([slot_token(slot.key), ","] * values)[:-1]
    return Part(0, "", (), (*kind.replace("_", " ").split(), *label, ":", *value), ".", _LAST)


def _sentences(pairs: Pairs, lexicon: Lexicon) -> Iterator[tuple[Act, Tokens, int]]:
    """Yield each sentence that serves just one act, with that act's slots in it and its place.

    A copied value is where its token is. Anything else is where the reader finds most of it.
    """
    for act, template in dict.fromkeys(pairs):
        pieces = [tuple(word.removesuffix(AGAIN) for word in x) for x in sentences(template)]
        slots = [replace(x, act=x.act or act.name) for x in act.slots if x.closed != "none"]
        bare = [name for name in act.names if all(slot.act != name for slot in slots)]
        labels = [*(slot.meaning for slot in slots if slot.closed), *(f"={x}" for x in bare)]
        places = lexicon.reader.locate(act, pieces, labels)
        for place, words in enumerate(pieces if len(places) == len(labels) else ()):
            own = [
                x
                for x in slots
                if (places[x.meaning] == place if x.closed else slot_token(x.key) in words)
            ]
            names = {slot.act for slot in own} | {x for x in bare if places[f"={x}"] == place}
            keys = Counter(x.key for x in slots if x in own or x.is_item)
            is_simple = all(keys[x.key] == 1 or (x.is_item and not x.closed) for x in own)
            if len(names) == 1 and is_simple:
                renamed = tuple(replace(slot, name=slot.own_key, act="") for slot in own)
                yield Act(names.pop(), renamed), _with_own_keys(words, act), place


def _with_own_keys(words: Tokens, act: Act) -> Tokens:
    tokens = {slot_token(slot.key): slot_token(slot.own_key) for slot in act.slots}
    return tuple(tokens.get(word, word) for word in words)


def _phrases(pairs: Pairs) -> dict[tuple[str, Tokens], int]:
    """Find the words between two values that never lead up to another slot, with the second.

    Words after a value that begins its sentence are left out, since they hold the verb.

    Returns:
        By the name of an act and a phrase that served it, how often sentences have the phrase.
    """
    found, followers = [], defaultdict[Tokens, Counter[str]](Counter)
    for act, template in pairs:
        owners = {slot_token(slot.key): slot.act or act.name for slot in act.slots}
        for typed in sentences(template):
            words = _with_own_keys(typed, act)
            places = [at for at, word in enumerate(words) if word.startswith(SLOT)]
            for before, at in pairwise([-1, *places]):
                lead = words[before + 1 : at]
                for size in range(1, min(len(lead), _LONGEST_PHRASE) + 1):
                    followers[lead[-size:]][words[at].removesuffix(AGAIN)] += 1
                if typed[at] in owners and before > 0 and 0 < len(lead) <= _LONGEST_PHRASE:
                    found.append((owners[typed[at]], (*lead, words[at])))
    tokens = {(name, words): followers[words[:-1]] for name, words in found}
    return {use: each.total() for use, each in tokens.items() if len(each) == 1}


def _cut_short(
    act: Act, words: Tokens, place: int, phrases: set[Tokens]
) -> Iterator[tuple[Act, Tokens, int]]:
    """Yield the beginnings of a statement of copied values, each up to one of these phrases."""
    if words[-1] == "?" or any(slot.closed for slot in act.slots):
        return
    for at in range(_SHORTEST_HEAD, len(words)):
        head, rest = words[:at], words[at:]
        slots = tuple(slot for slot in act.slots if slot_token(slot.key) in head)
        is_complete = head[-1].startswith(SLOT) or not slots
        if is_complete and any(rest[:size] in phrases for size in range(2, _LONGEST_PHRASE + 2)):
            yield Act(act.name, slots), head + words[len(without_final_mark(words)) :], place


def _costs(pairs: Pairs) -> Callable[[Tokens, Act], float]:
    """Return what a part costs, for three ways in which it may be unclear.

    A word that a tenth of its slot's rows have costs ten. A run of words that no two sentences
    share costs more. So does not naming a slot whose values others have too, as in "a high pub".
    """
    usual = shared_runs(each for _, template in pairs for each in sentences(template))
    sizes, uses = Counter[str](), defaultdict[str, Counter[str]](Counter)
    for act, template in pairs:
        sizes.update(act.topics)
        for word in {*template}:
            uses[word].update(act.topics)
    values = {(slot.key, slot.value) for act, _ in pairs for slot in act.valued}
    owners = Counter(value for _, value in values)
    alike = {key for key, value in values if owners[value] > 1}

    def cost(words: Tokens, act: Act) -> float:
        topics = [*(slot.key for slot in act.slots), f"{act.name}()"]
        rare = sum(min((sizes[x] + 1) / max(uses[word][x], 1) for x in topics) for word in words)
        stems = [word[:4] for word in words if len(word) >= 4]
        unnamed = sum(not any(x in key for x in stems) for key in alike & act.values.keys())
        return round(rare + _ODD * len(runs(words) - usual) + _UNNAMED * unnamed, 2)

    return cost

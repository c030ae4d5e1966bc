"""Finds which of an act's values a sentence quotes, and which it says in words of its own."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from jointnlg.acts.syntax import Act
from jointnlg.acts.templates import AGAIN, SLOT, Pairs, Tokeniser, Tokens, slot_token

_PARAPHRASED = 0.05  # of a slot's values, the least share that sentences do not quote


def worded(act: Act, meanings: Collection[str]) -> Act:
    """Return the act with these values marked as said in a sentence's own words."""
    if not meanings:
        return act
    slots = (
        replace(slot, is_worded=True) if slot.closed is None and slot.meaning in meanings else slot
        for slot in act.slots
    )
    return replace(act, slots=tuple(slots))


def unworded(act: Act) -> Act:
    """Return the act with every value to be quoted."""
    if not any(slot.is_worded for slot in act.slots):
        return act
    return replace(act, slots=tuple(replace(slot, is_worded=False) for slot in act.slots))


def aligned(tokeniser: Tokeniser, act: Act, text: str) -> tuple[Act, Tokens]:
    """Delexicalise a sentence.

    Returns:
        The act, in which each value that the sentence does not quote is worded, and the template.
    """
    template = tokeniser.template(text, act, keep_slots=True)
    missing = set()
    for key, values in act.values.items():
        if not (found := template.count(slot_token(key))):
            missing |= {slot.meaning for slot in act.slots if slot.key == key}
        elif found < len(values):
            missing |= _unquoted(tokeniser, tokeniser.phrase(text), act)
    act = worded(act, missing)
    if missing and len(act.meanings) < len(act.slots):  # a value is given twice, and said once
        template = tokeniser.template(text, act, keep_slots=True)
    return act, template


def _unquoted(tokeniser: Tokeniser, tokens: Tokens, act: Act) -> set[str]:
    missing = set()
    for slot in sorted(act.slots, key=lambda slot: -len(slot.value or "")):
        if slot.value and slot.closed is None:
            before, tokens = tokens, tokeniser.replace(tokens, slot.value, SLOT)
            if tokens is before:
                missing.add(slot.meaning)
    return missing


def paraphrased_slots(pairs: Pairs) -> set[str]:
    """Return the keys of the slots whose values are worded more often than by a slip."""
    slots = [s for act, _ in pairs for s in act.slots if s.is_worded or s.closed is None]
    given, unquoted = Counter(s.key for s in slots), Counter(s.key for s in slots if s.is_worded)
    return {key for key, count in unquoted.items() if count >= _PARAPHRASED * given[key]}


def reusable(
    tokeniser: Tokeniser, act: Act, text: str, template: Tokens, paraphrased: Collection[str]
) -> tuple[Act, Tokens]:
    """Leave a value in its sentence where a token in its place could mislead.

    That is so where two slots have one value ("high prices and high ratings"), and where a value
    is mentioned again, unless that can only be the same name again.

    Args:
        tokeniser: The corpus's tokeniser.
        act: The act, as ``aligned`` returned it.
        text: The sentence.
        template: Its template, as ``aligned`` returned it.
        paraphrased: The keys of the slots that sentences paraphrase.

    Returns:
        The act with those values worded too, and the template that goes with it.
    """
    owners = Counter(value for value, _ in {(str(s.value).lower(), s.key) for s in act.slots})
    unclear = {
        slot.meaning
        for slot in act.slots
        if slot.value and slot.closed is None
        if owners[slot.value.lower()] > 1
        or (slot.key in paraphrased and slot_token(slot.key) + AGAIN in template)
        or (
            len(act.values[slot.key]) > 1
            and tokeniser.replace(template, slot.value, SLOT) is not template
        )
    }
    if not unclear:
        return act, template
    act = worded(act, unclear)
    return act, tokeniser.template(text, act)

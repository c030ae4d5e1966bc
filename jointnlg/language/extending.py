"""A user's own words, added to the generation space from a file."""

import logging
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from jointnlg.core import limits
from jointnlg.core.errors import SettingsError
from jointnlg.core.settings import Settings, read_toml, suggest, validate
from jointnlg.core.storage import Json
from jointnlg.language.grammar import ABSENT, SLOT, Grammar, Wording, builtin_grammar
from jointnlg.language.parsing import Parser, as_spoken
from jointnlg.language.speaking import example

Place = tuple[str, str, str]  # a new variant, with a type and a constituent that it stands in
_log = logging.getLogger("jointnlg")


class Words(Settings):
    version: Literal[1] = 1
    variants: dict[str, str] = Field(
        {}, description="new words, and the variant that they are like"
    )
    nouns: dict[Literal["doorway", "corridor", "thing", "adjective", "room"], list[str]] = {}
    assumed: dict[str, Annotated[float, Field(gt=0, le=1)]] = Field(
        {}, description="an instruction, and the share of its type that it is taken to have"
    )


def load_grammar(path: str | os.PathLike[str] | None = None) -> Grammar:
    """Return the built-in grammar, with the file's words if there is one."""
    if path is None:
        return builtin_grammar()
    grammar, faults, notes = extended(validate(Words, read_toml(Path(path)), path))
    if faults:
        raise SettingsError(f"{path}: {faults[0]}")
    for note in notes:
        _log.warning(f"{path}: {note}")
    return grammar


def extended(words: Words) -> tuple[Grammar, list[str], list[str]]:
    """Add the words to the built-in grammar, wherever they can be read in only one way.

    Returns:
        The grammar, a message for each entry that is faulty or mostly ambiguous, and a message for
        each that was left out of some types.
    """
    if words == Words():
        return builtin_grammar(), [], []
    faults: list[str] = []
    notes: list[str] = []
    likeness = _likeness(words, faults)
    groups = _groups(likeness, notes)
    with_all = Parser(_grammar(words, groups, {}))
    clashes = {place: text for place, text in _clashes(with_all, likeness) if place in groups}
    kept = {place: group for place, group in groups.items() if place not in clashes}
    places, lost = (Counter(name for name, _, _ in each) for each in (groups, clashes))
    for (name, kind, _), text in clashes.items():
        clash = f"variants: with {name!r}, {text!r} can be read in another way"
        if 2 * lost[name] <= places[name]:
            notes.append(f"{clash}, so it is left out of the type {kind}.")
        else:
            faults.append(f"{clash}. Choose other words.")
    parser, assumed = Parser(_grammar(words, kept, {})), {}
    for text, share in words.assumed.items():
        if len(parser.parse(text) or ()) == 1:
            assumed[text] = share
        elif len(with_all.parse(text) or ()) != 1:
            faults.append(f"assumed: {text!r} is not one instruction of the space.")
    return _grammar(words, kept, assumed), faults, notes


def _likeness(words: Words, faults: list[str]) -> dict[str, str]:
    """Check the new variants, and return the built-in one that each is like."""
    types = builtin_grammar().variants.values()
    known = dict.fromkeys(name for parts in types for names in parts.values() for name in names)
    verbs = [parts["verb"] for parts in types]
    likeness: dict[str, str] = {}
    for new, old in words.variants.items():
        name, like = as_spoken(new), likeness.get(old, old)
        is_plain = SLOT.sub("x", name).replace(" ", "").replace("'", "").isalnum()
        rivals = [each for each in verbs if name in each]  # the types that begin with these words
        is_taken = rivals and not any(like in each for each in rivals)
        if like not in known or like == ABSENT:
            advice = suggest(old, [*known, *likeness])
            faults.append(f"variants: {old!r} is not a variant. {advice}")
        elif sorted(SLOT.findall(name)) != sorted(SLOT.findall(like)):
            faults.append(f"variants: {new!r} must have the same {{slots}} as {old!r}.")
        elif name in (*likeness, like, ABSENT) or is_taken or not is_plain:
            faults.append(f"variants: {new!r} must be new, and plain words.")
        else:
            likeness[name] = like
    for old, count in Counter(likeness.values()).items():
        if count > limits.VARIANTS:
            faults.append(f"more than {limits.VARIANTS} variants are like {old!r}.")
            return {}
    return likeness


def _groups(likeness: Mapping[str, str], notes: list[str]) -> dict[Place, Json]:
    """Give each new variant the old one's tags and conditions, wherever the old one stands."""
    grammar, groups = builtin_grammar(), {}
    for kind, parts in grammar.definition["types"].items():
        for part, listed in parts.items():
            group_of = {name: each for each in grammar.groups(listed) for name in each["say"]}
            for name, old in likeness.items():
                if old in group_of and name not in group_of:
                    groups[name, kind, part] = group_of[old] | {"say": [name]}
                elif old in group_of and group_of[name].get("gives") != group_of[old].get("gives"):
                    notes.append(
                        f"variants: {name!r} is built in as a {part} of the type {kind}, "
                        "and keeps that meaning there."
                    )
    return groups


def _grammar(words: Words, groups: Mapping[Place, Json], assumed: Mapping[str, float]) -> Grammar:
    definition = deepcopy(builtin_grammar().definition)
    definition["words"] = words.model_dump()
    definition["assumed"] |= assumed
    for name, nouns in words.nouns.items():
        definition["nouns"][name] += filter(None, map(as_spoken, nouns))
    for (_, kind, part), group in groups.items():
        definition["types"][kind][part].append(group)
    return Grammar(definition)


def _clashes(parser: Parser, likeness: Mapping[str, str]) -> Iterator[tuple[Place, str]]:
    """Yield each place where a new variant does not parse back as the old one does, with a text."""

    def parses_back(wording: Wording) -> bool:
        return [each.wording for each in parser.parse(example(wording)) or ()] == [wording]

    for kind in parser.grammar.types.values():
        prefixes = {kind.tags(()): tuple[str, ...]()}
        for position, part in enumerate(kind.constituents):
            longer = [
                (tags | variant.gives, (*prefix, variant.name))
                for tags, prefix in prefixes.items()
                for variant in kind.allowed(position, tags, None)
            ]
            prefixes = {tags & kind.relevant[position + 1]: each for tags, each in longer[::-1]}
            first = {prefix[-1]: prefix for _, prefix in reversed(longer)}
            for name, old in likeness.items():
                if name in first and old in first:
                    wording, usual = (next(kind.wordings(None, first[n])) for n in (name, old))
                    if not parses_back(wording) and parses_back(usual):
                        yield (name, kind.name, part.name), example(wording)

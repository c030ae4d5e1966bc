"""A user's own words, added to the generation space from a file."""

import logging
import os
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from jointnlg import limits
from jointnlg.errors import SettingsError
from jointnlg.language.grammar import (
    ABSENT,
    LATEST,
    SLOT,
    Condition,
    Grammar,
    Variant,
    Wording,
    builtin_grammar,
)
from jointnlg.language.parsing import Parser, as_spoken
from jointnlg.language.speaking import example
from jointnlg.settings import Settings, read_toml, suggest, validate
from jointnlg.storage import Json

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


def load_grammar(path: str | os.PathLike[str] | None, version: int = LATEST) -> Grammar:
    """Return the built-in grammar, with the file's words if there is one.

    Whatever version 0 accepts, version 1 does too. Words that clash only with what version 1 adds
    are left out where they clash, with a warning.
    """
    if path is None:
        return builtin_grammar(version)
    words = validate(Words, read_toml(Path(path)), path)
    likeness = _likeness(words, version, path)
    released = Parser(Grammar(_released_with(words, likeness, path)))
    for (name, *_), text in _clashes(released, likeness):
        raise _ambiguous(name, text, path)
    parser = Parser(_latest_with(words, likeness, path)) if version else released
    assumed = {}
    for text, share in words.assumed.items():
        if len(parser.parse(text) or ()) == 1:
            assumed[text] = share
        elif len(released.parse(text) or ()) == 1:
            _log.warning(f"{path}: assumed: {text!r} is an instruction only in the -v0 tasks.")
        else:
            raise SettingsError(f"{path}: assumed: {text!r} is not one instruction of the space.")
    definition = parser.grammar.definition
    (definition["v1"] if version else definition)["assumed"] |= assumed
    return Grammar(definition)


def _names(version: int) -> list[str]:
    parts = (part for kind in builtin_grammar(version).types.values() for part in kind.constituents)
    return [*dict.fromkeys(name for part in parts for name in part.variants)]


def _likeness(words: Words, version: int, path: object) -> dict[str, str]:
    """Check the new variants, and return the built-in one that each is like."""
    known, taken = _names(version), set(_names(0))
    likeness: dict[str, str] = {}
    for new, old in words.variants.items():
        name = as_spoken(new)
        if (old not in likeness and old not in known) or old == ABSENT:
            advice = suggest(old, [*known, *likeness])
            raise SettingsError(f"{path}: variants: {old!r} is not a variant. {advice}")
        if sorted(SLOT.findall(name)) != sorted(SLOT.findall(old)):
            raise SettingsError(
                f"{path}: variants: {new!r} must have the same {{slots}} as {old!r}."
            )
        plain = SLOT.sub("x", name).replace(" ", "").replace("'", "").isalnum()
        if name in taken or name in likeness or not plain:
            raise SettingsError(f"{path}: variants: {new!r} must be new, and plain words.")
        likeness[name] = likeness.get(old, old)
    for old, count in Counter(likeness.values()).items():
        if count > limits.VARIANTS:
            raise _too_many(old, path)
    return likeness


def _with_nouns(words: Words, version: int) -> Json:
    definition = deepcopy(builtin_grammar(version).definition)
    for kind, nouns in words.nouns.items():
        definition["nouns"][kind] += filter(None, map(as_spoken, nouns))
    return definition


def _released_with(words: Words, likeness: Mapping[str, str], path: object) -> Json:
    """Return version 0's definition, with each new variant in every group of the old one."""
    definition = _with_nouns(words, 0)
    parts = [groups for kind in definition["types"].values() for groups in kind.values()]
    groups = [g for each in (*parts, *definition["shared"].values()) for g in each if "say" in g]
    for group in groups:
        group["say"] += [name for name, old in likeness.items() if old in group["say"]]
        if len(group["say"]) > limits.VARIANTS:
            raise _too_many(likeness[group["say"][-1]], path)
    return definition


def _latest_with(words: Words, likeness: Mapping[str, str], path: object) -> Grammar:
    """Return version 1 with each new variant at the end of every constituent of the old one."""
    groups: dict[Place, Json] = {}
    for kind in builtin_grammar().types.values():
        for part in kind.constituents:
            for name, old in likeness.items():
                if old not in part.variants:
                    continue
                if name not in part.variants:
                    groups[name, kind.name, part.name] = _group(name, part.variants[old])
                elif part.variants[name].gives != part.variants[old].gives:
                    _log.warning(
                        f"{path}: variants: {name!r} is built in as a {part.name} of the type "
                        f"{kind.name}, and keeps that meaning there."
                    )

    def without(places: Collection[Place]) -> Grammar:
        definition = _with_nouns(words, LATEST)
        for (name, kind, part), group in groups.items():
            if (name, kind, part) not in places:
                definition["v1"]["types"].setdefault(kind, {}).setdefault(part, []).append(group)
        return Grammar(definition)

    released, grammar = _names(0), without(())
    clashes = {at: text for at, text in _clashes(Parser(grammar), likeness) if at in groups}
    for (name, type_name, _), text in clashes.items():
        if likeness[name] not in released:
            raise _ambiguous(name, text, path)
        _log.warning(
            f"{path}: variants: {text!r} has another meaning in version 1, "
            f"so {name!r} is left out of the type {type_name}."
        )
    return without(clashes) if clashes else grammar


def _group(name: str, like: Variant) -> Json:
    def written(condition: Condition) -> str:
        return " | ".join(
            " ".join([*sorted(yes), *(f"!{tag}" for tag in sorted(no))])
            for yes, no in condition.alternatives
        )

    return {
        "say": [name],
        "gives": " ".join(sorted(like.gives)),
        "after": written(like.after),
        "true_if": written(like.true_if),
    }


def _clashes(parser: Parser, likeness: Mapping[str, str]) -> Iterator[tuple[Place, str]]:
    """Yield each place where a new variant does not parse back as the old one does, with a text."""

    def parses_back(wording: Wording) -> bool:
        return [each.wording for each in parser.parse(example(wording)) or ()] == [wording]

    for kind in parser.grammar.types.values():
        prefixes = {kind.tags(()): tuple[str, ...]()}
        for position, part in enumerate(kind.constituents):
            longer = [
                (*prefix, variant.name)
                for tags, prefix in prefixes.items()
                for variant in kind.allowed(position, tags, None)
            ]
            prefixes = {kind.tags(prefix): prefix for prefix in reversed(longer)}
            first = {prefix[-1]: prefix for prefix in reversed(longer)}
            for name, old in likeness.items():
                if name in first and old in first:
                    wording, usual = (next(kind.wordings(None, first[n])) for n in (name, old))
                    if not parses_back(wording) and parses_back(usual):
                        yield (name, kind.name, part.name), example(wording)


def _ambiguous(name: str, text: str, path: object) -> SettingsError:
    return SettingsError(
        f"{path}: variants: with {name!r}, {text!r} can be read in another way. Choose other words."
    )


def _too_many(old: str, path: object) -> SettingsError:
    return SettingsError(f"{path}: more than {limits.VARIANTS} variants are like {old!r}.")

"""A user's own words, added to the generation space from a file."""

import os
from copy import deepcopy
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from jointnlg import limits
from jointnlg.errors import SettingsError
from jointnlg.language.grammar import ABSENT, LATEST, SLOT, Grammar, builtin_grammar
from jointnlg.language.parsing import Parser, as_spoken
from jointnlg.language.speaking import example
from jointnlg.settings import Settings, read_toml, suggest, validate
from jointnlg.storage import Json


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
    """Return the built-in grammar, with the file's words if there is one."""
    if path is None:
        return builtin_grammar(version)
    words, definition = (
        validate(Words, read_toml(Path(path)), path),
        deepcopy(builtin_grammar(version).definition),
    )
    for kind, nouns in words.nouns.items():
        definition["nouns"][kind] += filter(None, map(as_spoken, nouns))
    added = [_add(definition, new, old, path) for new, old in words.variants.items()]
    grammar = Grammar(definition | {"assumed": definition["assumed"] | words.assumed})
    parser = Parser(grammar)
    for name in added:
        _check_unambiguous(name, parser, path)
    for text in words.assumed:
        if len(parser.parse(text) or ()) != 1:
            raise SettingsError(f"{path}: assumed: {text!r} is not one instruction of the space.")
    return grammar


def _add(definition: Json, new: str, old: str, path: object) -> str:
    """Add the new variant to every group of the old one, whose meaning it thereby shares."""
    parts = [groups for kind in definition["types"].values() for groups in kind.values()]
    groups = [g for each in (*parts, *definition["shared"].values()) for g in each if "say" in g]
    name, known = as_spoken(new), dict.fromkeys(each for group in groups for each in group["say"])
    if old not in known or old == ABSENT:
        raise SettingsError(f"{path}: variants: {old!r} is not a variant. {suggest(old, known)}")
    if sorted(SLOT.findall(name)) != sorted(SLOT.findall(old)):
        raise SettingsError(f"{path}: variants: {new!r} must have the same {{slots}} as {old!r}.")
    if name in known or not SLOT.sub("x", name).replace(" ", "").replace("'", "").isalnum():
        raise SettingsError(f"{path}: variants: {new!r} must be new, and plain words.")
    for group in groups:
        if old in group["say"]:
            group["say"].append(name)
            if len(group["say"]) > limits.VARIANTS:
                raise SettingsError(
                    f"{path}: more than {limits.VARIANTS} variants are like {old!r}."
                )
    return name


def _check_unambiguous(name: str, parser: Parser, path: object) -> None:
    """Refuse the variant unless a wording parses back in each place where it can stand."""
    for kind in parser.grammar.types.values():
        prefixes = {kind.tags(()): tuple[str, ...]()}
        for position in range(len(kind.constituents)):
            longer = [
                (*prefix, variant.name)
                for tags, prefix in prefixes.items()
                for variant in kind.allowed(position, tags, None)
            ]
            prefixes = {kind.tags(prefix): prefix for prefix in reversed(longer)}
            for prefix in [each for each in longer if each[-1] == name][:1]:
                wording = next(kind.wordings(None, prefix))
                if [each.wording for each in parser.parse(example(wording)) or ()] != [wording]:
                    raise SettingsError(
                        f"{path}: variants: with {name!r}, {example(wording)!r} can be read in "
                        "another way. Choose other words."
                    )

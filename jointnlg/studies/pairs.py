"""Makes the pairs of sentences that people rate, from files of systems' outputs."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from itertools import combinations, zip_longest
from pathlib import Path
from typing import NamedTuple

from jointnlg.acts.outputs import TOP, read_outputs
from jointnlg.acts.style import Style
from jointnlg.acts.syntax import Act, parse_act
from jointnlg.core import limits
from jointnlg.core.errors import ActError, CorpusError
from jointnlg.core.storage import read_text
from jointnlg.corpora.sheets import json_records

Item = tuple[str, str, str]  # an act, and two systems' sentences for it
Pairs = dict[tuple[str, str], list[Item]]  # by the two systems
_TOKENS = re.compile(r"[a-z] (?:[.,?!]|-s|-ly|-er)(?: |$)")
_PLAIN, _NO_ACT = Style({"s": "'s"}, False, {}), Act("", ())


class _Row(NamedTuple):
    place: str
    act: str  # as it was written
    texts: list[str]


def _meaning(written: str) -> Hashable:
    """Return what all spellings of one act share, whatever their quotes, spaces or order."""
    try:
        act = parse_act(unicodedata.normalize("NFC", written))
    except ActError:
        return " ".join(written.split())
    slots = sorted(act.slots, key=lambda slot: slot.key)
    return act.name, *((slot.key, slot.closed or slot.value) for slot in slots)


def _looks(text: str) -> str:
    """Return the same for two texts only if a reader could not tell them apart."""
    return unicodedata.normalize("NFC", text).strip()


def identity_of(act: str, *texts: str) -> Hashable:
    """Return the same for two pairs that a rater would take for one, whichever side each is on."""
    return act, frozenset(map(_looks, texts))


def _read(path: Path, tokenised: bool, notes: list[str]) -> dict[Hashable, list[_Row]]:
    rows: dict[Hashable, list[_Row]] = defaultdict(list)
    marked = {place for place, line in json_records(path, read_text(path)) if line.get("tokenised")}
    beyond = spaced = shown = 0
    for place, act, texts in read_outputs(path):
        for text in (act, *texts[:TOP]):
            if half := re.search("[\ud800-\udfff]", text):
                raise CorpusError(
                    f"{place}: {half[0]!a} is half of a character, and cannot be shown. "
                    "Mend or remove it."
                )
            if len(text) > limits.LINE_CHARACTERS:
                raise CorpusError(
                    f"{place}: a text has over {limits.LINE_CHARACTERS} characters. Shorten it."
                )
        beyond, texts = beyond + len(texts[TOP:]), texts[:TOP]
        if tokenised or place in marked:
            texts = [_PLAIN.write(tuple(text.split()), _NO_ACT) for text in texts]
        rows[_meaning(act)].append(_Row(place, act, texts))
        shown, spaced = shown + len(texts), spaced + sum(bool(_TOKENS.search(t)) for t in texts)
    if not rows:
        raise CorpusError(f"{path} is empty. Give a file with a line for each act.")
    if beyond:
        notes.append(f"Left out of {path}: {beyond} outputs after the first {TOP} of their rows.")
    if spaced > max(1, shown / 50):
        notes.append(
            f'{spaced} outputs of {path} look like tokens, such as "room -s". Raters see them '
            "so, which may give the system away. --tokenised shows them as ordinary text."
        )
    return rows


def _pair(
    one: Mapping[Hashable, list[_Row]], other: Mapping[Hashable, list[_Row]]
) -> tuple[list[Item], list[str]]:
    """Return two systems' pairs, and for each reason how much is left out, with its first case."""
    items: dict[Hashable, Item] = {}
    counts: Counter[str] = Counter()
    first: dict[str, str] = {}

    def leave_out(reason: str, row: _Row) -> None:
        counts[reason] += 1
        first.setdefault(reason, row.place)

    for meaning in dict.fromkeys([*one, *other]):
        for ours, theirs in zip_longest(one.get(meaning, ()), other.get(meaning, ())):
            if not (ours and theirs):
                leave_out("rows with no row of the same act in the other file", ours or theirs)
                continue
            act = one[meaning][0].act
            for texts in zip_longest(ours.texts, theirs.texts):
                if None in texts:
                    reason = "outputs with none of the same rank in the other file"
                    leave_out(reason, theirs if texts[0] is None else ours)
                elif _looks(texts[0]) == _looks(texts[1]):
                    leave_out("pairs of identical sentences", ours)
                elif (key := identity_of(act, *texts)) in items:
                    leave_out("pairs that repeat an earlier one", ours)
                else:
                    items[key] = act, *texts
    return [*items.values()], [f"{why}: {n} (first at {first[why]})" for why, n in counts.items()]


def pairs_of(
    files: Mapping[str, Path], notes: list[str] | None = None, tokenised: bool = False
) -> Pairs:
    """Pair each two systems' outputs of equal rank for an act, exactly as they were typed.

    If an act has several rows, the first meets the other file's first, the second its second, and
    so on.

    Args:
        files: Each system's outputs, by the system's name.
        notes: A list that gets a sentence for everything that is left out.
        tokenised: The outputs are RNNLG's tokens, and are to be shown as ordinary text. A line can
            also say so itself, with ``"tokenised": true``.

    Returns:
        The pairs for each two systems.
    """
    notes, pairs = [] if notes is None else notes, {}
    rows = {name: _read(path, tokenised, notes) for name, path in files.items()}
    for one, other in combinations(files, 2):
        pairs[one, other], left_out = _pair(rows[one], rows[other])
        if not pairs[one, other]:
            raise CorpusError(
                f"{files[one]} and {files[other]} have no act for which their sentences differ"
                + "".join(f"; {each}" for each in left_out)
                + "."
            )
        notes.append(f"{one} and {other} have {len(pairs[one, other])} pairs to rate.")
        notes += [f"  Left out, {each}." for each in left_out]
    return pairs

"""Makes the pairs of sentences that people rate, from files of systems' outputs."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from functools import lru_cache
from itertools import combinations, product, zip_longest

from jointnlg.acts.outputs import TOP
from jointnlg.acts.style import Style
from jointnlg.acts.syntax import Act
from jointnlg.core.errors import CorpusError
from jointnlg.studies.explanations import meaning_of
from jointnlg.studies.submissions import Row, Submission

Item = tuple[str, str, str]  # an act, and two systems' sentences for it
Pairs = dict[tuple[str, str], list[Item]]  # by the two systems
_TOKENS = re.compile(r"[a-z] (?:[.,?!]|-s|-ly|-er)(?: |$)")
_PLAIN, _NO_ACT = Style({"s": "'s"}, False, {}), Act("", ())


def _looks(text: str) -> str:
    """Return the same for two texts only if a reader could not tell them apart."""
    return unicodedata.normalize("NFC", text).strip()


@lru_cache(maxsize=2**14)
def _untokenised(text: str) -> str:
    return _PLAIN.write(tuple(text.split()), _NO_ACT)


def identities_of(act: str, *texts: str) -> set[Hashable]:
    """Two pairs are one if they share any of these: on either side, and as tokens or as text."""
    forms = ({_looks(text), _looks(_untokenised(text))} for text in texts)
    return {(meaning_of(act), frozenset(each)) for each in product(*forms)}


def _as_shown(system: Submission, tokenised: bool, notes: list[str]) -> dict[Hashable, list[Row]]:
    """Return the rows of each meaning, with the texts that raters are to see."""
    rows: dict[Hashable, list[Row]] = defaultdict(list)
    path, beyond, spaced, shown = system.path, 0, 0, 0
    for row in system.rows:
        beyond, texts = beyond + len(row.texts[TOP:]), row.texts[:TOP]
        if tokenised or row.tokenised:
            texts = [*map(_untokenised, texts)]
        rows[meaning_of(row.act)].append(row._replace(texts=texts))
        shown, spaced = shown + len(texts), spaced + sum(bool(_TOKENS.search(t)) for t in texts)
    if beyond:
        notes.append(f"Left out of {path}: {beyond} outputs after the first {TOP} of their rows.")
    if spaced > max(1, shown / 50):
        notes.append(
            f'{spaced} outputs of {path} look like tokens, such as "room -s". Raters see them '
            "so, which may give the system away. --tokenised shows them as ordinary text."
        )
    return rows


def _pair(
    one: Mapping[Hashable, list[Row]], other: Mapping[Hashable, list[Row]]
) -> tuple[list[Item], list[str]]:
    """Return two systems' pairs, and for each reason how much is left out, with its first case."""
    items: dict[Hashable, Item] = {}
    counts: Counter[str] = Counter()
    first: dict[str, str] = {}

    def leave_out(reason: str, row: Row) -> None:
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
                elif (key := (meaning, frozenset(map(_looks, texts)))) in items:
                    leave_out("pairs that repeat an earlier one", ours)
                else:
                    items[key] = act, *texts
    return [*items.values()], [f"{why}: {n} (first at {first[why]})" for why, n in counts.items()]


def pairs_of(
    files: Mapping[str, Submission], notes: list[str] | None = None, tokenised: bool = False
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
    rows = {name: _as_shown(system, tokenised, notes) for name, system in files.items()}
    for one, other in combinations(files, 2):
        pairs[one, other], left_out = _pair(rows[one], rows[other])
        if not pairs[one, other]:
            raise CorpusError(
                f"{files[one].path} and {files[other].path} "
                "have no act for which their sentences differ"
                + "".join(f"; {each}" for each in left_out)
                + "."
            )
        count = len(pairs[one, other])
        notes.append(f"{one} and {other} have {count} pair{'s' * (count > 1)} to rate.")
        notes += [f"  Left out, {each}." for each in left_out]
    return pairs

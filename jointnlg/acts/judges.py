"""Judges of whether sentences say what their acts mean. They learn from human sentences alone."""

from collections import Counter
from collections.abc import Sequence

from jointnlg.acts.classifier import ValueReader
from jointnlg.acts.corpus import ActCorpus
from jointnlg.acts.syntax import Act
from jointnlg.acts.templates import AGAIN, SLOT, Tokens, slot_token

_ENOUGH = 2000  # sentences, which make a part large
_FITTED = 10_000  # sentences that all folds' readers are fitted on, which sets their number
_FEWEST_FOLDS, _MOST_FOLDS = 2, 8


def unfaithful(
    corpus: ActCorpus, part: str, outputs: Sequence[tuple[Act, str]]
) -> tuple[list[set[str]], list[set[str]]]:
    """Find the values that outputs and references leave out or add.

    The part's acts are dealt into folds. Each fold is judged by a reader that was fitted on the
    other folds' references and, unless the part is large, on the other parts. Where those are
    large, one fold will do. So an output and its references get one judge, which has seen neither.

    Args:
        corpus: The corpus.
        part: The part that is scored.
        outputs: Acts of that part, each with a sentence.

    Returns:
        The wrong values of each output, and those of each reference.
    """
    rows, references = corpus.parts[part], corpus.aligned(part)
    parts = [each for each in corpus.parts if each != part and len(rows) < _ENOUGH]
    others = [pair for each in parts for pair in corpus.aligned(each)]
    folds = min(max(_FITTED // (2 * len(rows) + len(others)), _FEWEST_FOLDS), _MOST_FOLDS)
    if len(others) >= _ENOUGH:
        folds = 1
    acts = sorted(dict.fromkeys(row.act for row in rows), key=repr)
    fold_of = {act: number % folds for number, act in enumerate(acts)}
    pairs = [*(corpus.align(act, text) for act, text in outputs), *references]
    dealt = [*(fold_of[act] for act, _ in outputs), *(fold_of[row.act] for row in rows)]
    found: dict[int, set[str]] = {}
    for fold in range(min(folds, len(acts))):
        known = [x for row, x in zip(rows, references, strict=True) if fold_of[row.act] != fold]
        reader = ValueReader.of(known + others)
        found |= {n: reader.errors(*pairs[n]) for n, each in enumerate(dealt) if each == fold}
    every = [found[number] | _unfilled(*pair) for number, pair in enumerate(pairs)]
    return every[: len(outputs)], every[len(outputs) :]


def _unfilled(act: Act, template: Tokens) -> set[str]:
    """Return the slot tokens that a system left in its output, and an empty output as one."""
    places = Counter(word for word in template if word.startswith(SLOT) and word[-1] != AGAIN)
    places.subtract(slot_token(slot.key) for slot in act.slots if not slot.closed)
    return {*+places} if template else {SLOT}

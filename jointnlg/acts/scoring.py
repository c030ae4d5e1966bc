"""Scores any system's outputs by the benchmark's protocol, and for polarity and variety."""

import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from itertools import pairwise
from operator import attrgetter
from pathlib import Path

from jointnlg.acts.readers import ActCorpus, act_at, read_data
from jointnlg.acts.settings import check_arguments
from jointnlg.acts.slot_errors import Pairs, SlotCheck, keywords, usually_quoted
from jointnlg.acts.syntax import NO, YES, Act
from jointnlg.acts.templates import SLOT, Tokens
from jointnlg.corpora.sheets import json_records
from jointnlg.errors import CorpusError
from jointnlg.metrics.bleu import References, bleu, ngrams
from jointnlg.storage import read_text

TOP = 5
Outputs = Sequence[tuple[Act, Sequence[str]]]
_TYPED_FINAL_MARK = re.compile(r"(?<=\S)[.?!]\Z")  # ordinary text loses it, as the references did
_BEFORE, _AFTER = 6, 3  # words


@dataclass(frozen=True)
class Scores:
    """The scores of a system's top five outputs for each row.

    Args:
        bleu: Corpus-level BLEU-4, from 0 to 1.
        err: The slot error rate as a percentage, or None if no slot counts.
        signature: The data, split and settings that the scores depend on.
        rows: The number of rows scored.
        outputs_per_row: The mean number of outputs for a row.
        polarity: The share of mentioned yes/no slots that are said the right way, or None.
        human_polarity: The same share in the references, which shows how good the judge is.
        self_bleu: BLEU of each output against its row's others, or None. Lower is more varied.
        distinct_bigrams: The number of different bigrams in the outputs' templates.
        novel: The share of outputs whose template is not in the training split.
    """

    bleu: float
    err: float | None
    signature: str
    rows: int
    outputs_per_row: float
    polarity: float | None
    human_polarity: float | None
    self_bleu: float | None
    distinct_bigrams: int
    novel: float


def measure(corpus: ActCorpus, part: str, split: str, outputs: Outputs) -> Scores:
    tokeniser, training = corpus.tokeniser, corpus.pairs("train")
    check = corpus.check or SlotCheck(
        usually_quoted(training, 0.5), keywords(training), corpus.skipped
    )
    group = attrgetter("features" if tokeniser.thorough else "group")
    groups: dict[tuple[str, ...], dict[Tokens, None]] = defaultdict(dict)
    for act, template in corpus.pairs(part):
        groups[group(act)][template] = None
    by_act: dict[Act, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for act, texts in outputs:
        by_act[act][tuple(_TYPED_FINAL_MARK.sub("", text.strip()) for text in texts[:TOP])] += 1
    matches, alike, said = [], [], []
    for act, lists in by_act.items():
        references = References(tokeniser.fill(each, act) for each in groups[group(act)])
        for texts, rows in lists.items():
            templates = [tokeniser.template(text, act, keep_slots=True) for text in texts]
            said += rows * [(act, template) for template in templates]
            matches += rows * [references.statistics(tokeniser.phrase(x, True)) for x in texts]
            for number, template in enumerate(templates if len(templates) > 1 else ()):
                others = References(templates[:number] + templates[number + 1 :])
                alike += rows * [others.statistics(template)]
    counts = [(rows, *check.count(each, act)) for (act, each), rows in Counter(said).items()]
    errors, slots = (sum(count[0] * count[n] for count in counts) for n in (1, 2))
    judge, known = PolarityJudge(check.keywords, training), {*corpus.templates["train"]}
    signature = {
        "data": f"{corpus.name}@{corpus.checksum(part)}",
        "split": split,
        "part": part,
        "top": TOP,
        "rewrites": len(tokeniser.rewrites),
        "slots": "listed" if corpus.check else "learnt",
        "jointnlg": version("jointnlg"),
    }
    return Scores(
        bleu(matches),
        100 * errors / slots if slots else None,
        "|".join(f"{key}:{value}" for key, value in signature.items()),
        len(outputs),
        len(said) / len(outputs),
        judge.accuracy(said),
        judge.accuracy(corpus.pairs(part)),
        bleu(alike) if alike else None,
        len({gram for template in {each for _, each in said} for gram in ngrams(template, 2)}),
        sum(template not in known for _, template in said) / len(said),
    )


def score(
    data: str | os.PathLike[str],
    outputs: str | os.PathLike[str],
    *,
    split: str = "standard",
    part: str = "test",
) -> Scores:
    """Score any system's outputs on a corpus.

    Args:
        data: A domain of an RNNLG clone, or a table with the columns ``act`` and ``text``.
        outputs: A file with a line ``{"act": ..., "outputs": [...]}`` for each row, best first.
        split: "standard", or "unseen" to hold out whole acts.
        part: Which rows are scored, "test" or "valid".

    Returns:
        The scores of the first five outputs of each row.
    """
    check_arguments(optional=(), data=data, outputs=outputs, split=split, part=part)
    corpus = read_data(data, split)
    return measure(corpus, part, split, _outputs_for_part(Path(outputs), corpus, part))


def outputs_file(corpus: ActCorpus, part: str, outputs: Outputs) -> str:
    rows = zip(corpus.parts[part], outputs, strict=True)
    return "".join(json.dumps({"act": r.written, "outputs": x}) + "\n" for r, (_, x) in rows)


def read_outputs(path: Path) -> Iterator[tuple[str, str, list[str]]]:
    """Yield each line's place in the file, its act as written and its outputs."""
    for place, record in json_records(path, read_text(path)):
        match record:
            case {"act": str(written), "outputs": [*texts]} if texts and all(
                isinstance(text, str) for text in texts
            ):
                yield place, written, [*map(str, texts)]
            case _:
                raise CorpusError(
                    f'{place}: write it as {{"act": "...", "outputs": ["...", ...]}}, '
                    "with at least one output."
                )


def _outputs_for_part(path: Path, corpus: ActCorpus, part: str) -> Outputs:
    rows, outputs = corpus.parts[part], []
    as_written, owed = {row.written: row.act for row in rows}, Counter(row.act for row in rows)
    for place, written, texts in read_outputs(path):
        act = as_written.get(written) or act_at(place, written)
        if not owed[act]:
            raise CorpusError(
                f"{place}: the {part} split of {corpus.name} has no {'further ' * (act in owed)}"
                f"row with the act {written!r}. Check DATA and --split."
            )
        owed[act] -= 1
        outputs.append((act, texts))
    if lacking := next((row for row in rows if owed[row.act]), None):
        raise CorpusError(
            f"{path} has {len(outputs)} rows, and the {part} split of {corpus.name} has "
            f"{len(rows)}. Add a line for each of the others, such as {lacking.written!r}."
        )
    return outputs


class PolarityJudge:
    """Judges by logistic regression whether the words round a slot's keyword say yes or no."""

    def __init__(self, keywords: Mapping[str, Sequence[str]], training: Pairs) -> None:
        self._keywords, self._model = keywords, None
        self._any = {word for words in keywords.values() for word in words}
        cases = list(self._cases(training))
        if len({answer for _, answer in cases}) == 2:
            from sklearn.feature_extraction import DictVectorizer
            from sklearn.linear_model import LogisticRegression
            from sklearn.pipeline import make_pipeline

            regression = LogisticRegression(C=3, class_weight="balanced", max_iter=1000)
            self._model = make_pipeline(DictVectorizer(), regression).fit(*zip(*cases, strict=True))

    def accuracy(self, pairs: Iterable[tuple[Act, Tokens]]) -> float | None:
        """Return the share of the mentioned yes/no slots that read as the act has them."""
        cases = list(self._cases(pairs))
        if self._model is None or not cases:
            return None
        return float(self._model.score(*zip(*cases, strict=True)))

    def _cases(self, pairs: Iterable[tuple[Act, Tokens]]) -> Iterator[tuple[dict[str, int], str]]:
        for act, template in pairs:
            for key, words in self._keywords.items():
                answers = [slot.closed for slot in act.slots if slot.key == key]
                at = next((n for n, word in enumerate(template) if word in words), None)
                if at is not None and answers in ([YES], [NO]):
                    yield self._context(template, at), str(answers[0])

    def _context(self, template: Tokens, at: int) -> dict[str, int]:
        """Return the words and word pairs on each side, up to another slot's keyword."""
        features = {template[at]: 1}
        sides = {"<": template[:at][::-1][:_BEFORE], ">": template[at + 1 :][:_AFTER]}
        for side, nearby in sides.items():
            words = [""]
            for word in nearby:
                if word in self._any:
                    break
                words.append(SLOT if word.startswith(SLOT) else word)
            features |= {f"{side} {word}": 1 for word in words[1:]}
            features |= {f"{side} {one} {other}": 1 for one, other in pairwise(words)}
        return features

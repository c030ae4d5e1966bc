"""Scores any system's outputs as the field does, and for faithfulness, polarity and variety."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from jointnlg.acts.alignment import paraphrased_slots, unworded
from jointnlg.acts.bleu import References, bleu, ngrams, sacre_bleu
from jointnlg.acts.corpus import UNDIVIDED, ActCorpus
from jointnlg.acts.heldout import RowHashes
from jointnlg.acts.judges import unfaithful
from jointnlg.acts.lists import itemised
from jointnlg.acts.outputs import TOP, Outputs, OutputsFile, read_outputs
from jointnlg.acts.polarity import PolarityJudge
from jointnlg.acts.readers import check_split, divided, read_published, split_files
from jointnlg.acts.settings import check_part
from jointnlg.acts.slot_errors import SlotCheck, keywords, usually_quoted
from jointnlg.acts.syntax import NO, REQUESTED, YES, Act
from jointnlg.acts.templates import Tokens, without_final_mark
from jointnlg.core.arguments import FilePath, checked
from jointnlg.core.errors import CorpusError
from jointnlg.core.storage import identity

__all__ = ["Scores", "measure", "read_outputs", "score"]

_TYPED_FINAL_MARK = re.compile(r"(?<=\S)[.?!]\Z")
_POSSESSIVE = re.compile(r"\b\w++['\u2019]s\b")
_Lists = Counter[tuple[Act, tuple[str, ...]]]  # the rows that have each act with these outputs
_OWN_JUDGE = (
    "Faithfulness and polarity are judged by the kinds of classifier that choose jointnlg's own "
    "sentences, so they flatter those."
)
_TOKENISED = (
    "The references are tokenised, as FewShotWOZ's are. This BLEU is sacreBLEU's, and not that of "
    "FewShotWOZ's published protocol, which tokenises and smooths otherwise."
)
_log = logging.getLogger("jointnlg")


@dataclass(frozen=True)
class Scores:
    """The scores of a system's outputs.

    On RNNLG's data, BLEU, ERR and polarity are of each row's top five outputs. On other data they
    are of each act's first output, as faithfulness always is.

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
        novel: The share of outputs whose template is not in the training split, or None if there
            is no such split.
        faithfulness: The share of outputs that are judged to say all of their act and no more.
        human_faithfulness: The same share of the references, by the same judge.
        unanswered: The number of rows without a sentence. All of their slots are errors.
        composed: The number of rows for which a model fell back on parts of training sentences.
        notes: What a reader must know before quoting these figures.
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
    novel: float | None
    faithfulness: float | None = None
    human_faithfulness: float | None = None
    unanswered: int = 0
    composed: int = 0
    notes: tuple[str, ...] = ()


def measure(corpus: ActCorpus, part: str, split: str, outputs: Outputs) -> Scores:
    """Score outputs for the acts of one part of a corpus."""
    lists = Counter((act, tuple(map(str.strip, texts[:TOP]))) for act, texts in outputs)
    if corpus.is_rnnlg:
        lists = _with_possessives_apart(corpus, part, lists)
    firsts = _first_outputs(corpus, lists)
    said, alike = list[tuple[Act, Tokens]](), []
    templated = {(act, x): _template(corpus, act, x) for act, texts in lists for x in texts}
    for (act, texts), rows in lists.items():
        pairs = [templated[act, text] for text in texts if text]
        said += rows * pairs
        templates = [template for _, template in pairs]
        for number, template in enumerate(templates if len(templates) > 1 else ()):
            others = References(templates[:number] + templates[number + 1 :])
            alike += rows * [others.statistics(template)]
    wrong, human_wrong = unfaithful(corpus, part, firsts)
    check, paraphrased = _slot_check(corpus, part)
    silent = [act for (act, texts) in lists.elements() if not texts[0]]
    if corpus.is_rnnlg:
        counted, (score, how) = said, (_rnnlg_bleu(corpus, part, lists), f"top:{TOP}|bleu:rnnlg")
    else:
        counted = [templated[act, text] for act, text in firsts if text]
        score, how = _own_bleu(corpus, part, firsts)
    counts = [(rows, *check.count(each, act)) for (act, each), rows in Counter(counted).items()]
    if not corpus.is_rnnlg:  # the judge counts the slots that have neither tokens nor keywords
        judged = [(templated[x][0], y) for x, y in zip(firsts, wrong, strict=True) if x[1]]
        answered = {s.key for act, _ in firsts for s in act.slots if s.closed in (YES, NO)}
        for key in paraphrased | (answered - {*check.keywords, *check.quoted}):
            counts += [(1, *_misread(key, act, values)) for act, values in judged]
    for act in silent if corpus.is_rnnlg else dict.fromkeys(silent):
        missing = len(itemised(act, corpus.lists).slots)
        counts.append((1, missing, missing))
    errors, slots = (sum(count[0] * count[n] for count in counts) for n in (1, 2))
    training = corpus.pairs("train")
    judge = PolarityJudge.of(check.keywords, training)
    known = {without_final_mark(template) for _, template in training}
    signature = (
        f"data:{corpus.name}@{corpus.checksum(part)}|split:{split}|part:{part}|{how}|"
        f"rewrites:{len(corpus.tokeniser.rewrites)}|slots:{'listed' if corpus.check else 'learnt'}|"
        f"jointnlg:{version('jointnlg')}"
    )
    return Scores(
        score,
        100 * errors / slots if slots else None,
        signature,
        len(outputs),
        len(said) / len(outputs),
        judge.accuracy(counted),
        judge.accuracy(corpus.pairs(part)) if training else None,
        bleu(alike) if alike else None,
        len({gram for template in {each for _, each in said} for gram in ngrams(template, 2)}),
        sum(template not in known for _, template in said) / len(said) if known and said else None,
        sum(not values for values in wrong) / len(wrong),
        sum(not values for values in human_wrong) / len(human_wrong),
        len(silent),
        notes=(_OWN_JUDGE, *[_TOKENISED] * _is_tokenised(corpus, part)),
    )


def _is_tokenised(corpus: ActCorpus, part: str) -> bool:
    """Say whether sacreBLEU was given references that mostly have a space before a full stop."""
    text = "".join(row.text for row in corpus.parts[part])
    return not corpus.is_rnnlg and 2 * text.count(" .") > text.count(".")


def _first_outputs(corpus: ActCorpus, lists: _Lists) -> list[tuple[Act, str]]:
    """Return the first output of each act's first line. Under RNNLG's protocol all lines count."""
    distinct = list(dict.fromkeys((act, texts[0]) for act, texts in lists))
    if corpus.is_rnnlg:
        return distinct
    firsts: dict[Act, str] = {}
    for act, text in distinct:
        firsts.setdefault(act, text)
    if len(firsts) < len(distinct):
        _log.warning("Some acts' lines differ. Each act is scored once, by its first line.")
    return list(firsts.items())


def _with_possessives_apart(corpus: ActCorpus, part: str, lists: _Lists) -> _Lists:
    """Write "the mill's" of ordinary text as "the mill 's", which is how RNNLG's data has it."""
    texts = (row.text.lower() for row in corpus.parts[part])
    whole = {
        *corpus.tokeniser.rewrites,
        *(x[0] for text in texts for x in _POSSESSIVE.finditer(text)),
    }

    def apart(found: re.Match[str]) -> str:
        word = found[0].replace("\u2019", "'")
        return word if word.lower() in whole else f"{word[:-2]} 's"

    changed = _Lists()
    for (act, some), rows in lists.items():
        changed[act, tuple(_POSSESSIVE.sub(apart, text) for text in some)] += rows
    return changed


def _template(corpus: ActCorpus, act: Act, text: str) -> tuple[Act, Tokens]:
    act, template = corpus.align(act, _TYPED_FINAL_MARK.sub("", text.strip()))
    return unworded(act), without_final_mark(template)


def _slot_check(corpus: ActCorpus, part: str) -> tuple[SlotCheck, set[str]]:
    """Return how slots are counted, and the keys of those that sentences paraphrase.

    Both are learnt from the training split, and from the references for slots that it lacks.
    """
    if corpus.check:
        return corpus.check, set()
    quoted, words = list[str](), dict[str, list[str]]()
    paraphrased, settled = set[str](), set[str]()
    for source in ("train", part):
        pairs = corpus.pairs(source)
        new = {slot.key for act, _ in pairs for slot in act.slots if slot.closed != REQUESTED}
        new -= settled
        settled |= new
        if not new:
            continue
        if not corpus.is_rnnlg:
            paraphrased |= new & paraphrased_slots(corpus.aligned(source))
        quoted += [key for key in usually_quoted(pairs, 0.5) if key in new - paraphrased]
        words |= {key: some for key, some in keywords(pairs).items() if key in new}
    return SlotCheck(quoted, words, corpus.skipped), paraphrased


def _misread(key: str, act: Act, wrong: set[str]) -> tuple[int, int]:
    """Count a slot's errors and values. One value for another is one error."""
    own = {slot.meaning for slot in act.slots if slot.key == key and slot.closed != REQUESTED}
    added = {each for each in wrong - act.meanings if each.partition("=")[0] == key}
    return max(len(wrong & own), len(added)), len(own)


def _rnnlg_bleu(corpus: ActCorpus, part: str, lists: _Lists) -> float:
    """A row's references are all sentences of its abstracted act, refilled with its values."""
    groups: dict[tuple[str, ...], dict[Tokens, None]] = defaultdict(dict)
    marked = set()  # the groups in which a reference kept its final mark
    for act, template in corpus.pairs(part):
        groups[act.group][template] = None
        if template != without_final_mark(template):
            marked.add(act.group)
    tokeniser, matches = corpus.tokeniser, []
    references = {
        act: References(tokeniser.fill(each, act) for each in groups[act.group])
        for act in dict.fromkeys(act for act, _ in lists)
    }
    for (act, texts), rows in lists.items():
        if act.group not in marked:  # Ordinary text loses its final mark, as the references did.
            texts = tuple(_TYPED_FINAL_MARK.sub("", text) for text in texts)
        said = (tokeniser.phrase(text, True) for text in texts)
        matches += rows * [*map(references[act].statistics, said)]
    return bleu(matches)


def _own_bleu(corpus: ActCorpus, part: str, firsts: Sequence[tuple[Act, str]]) -> tuple[float, str]:
    """Return sacreBLEU's score against each act's own references, and its signature."""
    references = defaultdict(list)
    for row in corpus.parts[part]:
        references[row.act].append(row.text)
    score, how = sacre_bleu([text for _, text in firsts], [references[act] for act, _ in firsts])
    return score, f"top:1|bleu:sacrebleu|{how}"


@checked
def score(
    data: FilePath,
    outputs: FilePath,
    *,
    split: str = "standard",
    part: str = "test",
    encoding: str | None = None,
) -> Scores:
    """Score any system's outputs on a corpus.

    Args:
        data: A table of acts and sentences, or a folder with a file for each split. Where the
            outputs cover all of its acts, all of its sentences are references.
        outputs: A file with a line for each row, or for each distinct act. A line is
            ``{"act": ..., "outputs": [...]}``, best first, or else a plain sentence.
        split: "standard", or "unseen" to hold out whole acts.
        part: Which rows are scored, "test" or "valid".
        encoding: The encoding of text files that are not Unicode, in place of a guess.

    Returns:
        The scores.
    """
    check_part(part)
    check_split(split)
    _refuse_as_references(Path(outputs), Path(data))
    published = read_published(Path(data))
    file = OutputsFile(Path(outputs), published.rows)
    corpus, part, said = _answered(published, file, split, part)
    if corpus.is_rnnlg and len(said) < len(corpus.parts[part]):  # its protocol weights acts by rows
        by_act = dict(said)
        said = [(row.act, by_act[row.act]) for row in corpus.parts[part]]
    return measure(corpus, part, split, said)


def _refuse_as_references(outputs: Path, data: Path) -> None:
    """Refuse outputs among a folder's split files, which would be their own references."""
    is_beside = data.is_dir() and identity(outputs.parent) == identity(data)
    for part, files in split_files(data).items() if is_beside else ():
        if len(files) > 1 and identity(outputs) in map(identity, files):
            raise CorpusError(
                f"{outputs} would also be read as part of the {part} split. "
                f"Move it out of {data}, or rename it."
            )


def _answered(
    published: ActCorpus, file: OutputsFile, split: str, part: str
) -> tuple[ActCorpus, str, Outputs]:
    """Find the rows that the outputs answer: those of the part, or else all."""
    rows, name = published.rows, published.name
    whole = replace(published, parts={"train": [], UNDIVIDED: rows})
    if split == "standard" and published.parts.get(part):
        with suppress(CorpusError):  # the part as it is published, though it may serve for training
            corpus = divided(published, split) if part == "test" else published
            return _in_part(published, corpus, file, split, part)
    try:
        return whole, UNDIVIDED, file.answering(rows, name)
    except CorpusError as error:
        as_whole = error
    try:
        (corpus := divided(published, split)).require(part)
    except CorpusError:
        raise as_whole from None
    try:
        return _in_part(published, corpus, file, split, part)
    except CorpusError as error:
        acts = len({row.act for row in rows})
        raise CorpusError(f"{error} Or answer all {acts} acts of {name}.") from None


def _in_part(
    published: ActCorpus, corpus: ActCorpus, file: OutputsFile, split: str, part: str
) -> tuple[ActCorpus, str, Outputs]:
    """Pair outputs with a part, which may be without repeats of training rows, as in evaluate."""
    what = f"the {part} split of {corpus.name}"
    fresh, repeats = RowHashes.of(corpus, split).held_out(published, split, part)
    if repeats and len(file) == len(fresh.parts[part]):
        with suppress(CorpusError):
            return fresh, part, file.answering(fresh.parts[part], what)
    said = file.answering(corpus.parts[part], what)
    if repeats:
        _log.warning("%d rows of %s repeat rows of its other splits, and count.", repeats, what)
    return corpus, part, said

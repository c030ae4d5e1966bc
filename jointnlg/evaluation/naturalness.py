"""How like people's a system's wording is.

The report has the 2012 paper's KL divergence (section 5), and the AUC of a classifier that tries
to tell the system from people.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain
from typing import cast

import numpy as np
from numpy.typing import NDArray

from jointnlg.agents.episodes import Episode
from jointnlg.core.errors import CorpusError
from jointnlg.core.storage import Json
from jointnlg.corpora.passages import JOIN, START, Passages, masked_clauses, word_pairs
from jointnlg.corpora.tables import BUILTIN, Counts, Key, Tables, builtin_tables
from jointnlg.evaluation.classifier import DRAWS, FOLDS, PENALTY, Separation, separate
from jointnlg.evaluation.kl import SMOOTHING, symmetric_kl
from jointnlg.evaluation.samples import Sample, sample_of_dialogues
from jointnlg.language.grammar import Grammar
from jointnlg.language.speaking import pattern

SPLITS = 200
FEWEST = 10  # instructions of a type, in each sample, for that type to be scored
_LISTED = 5
_NO_PASSAGES = (
    "needs counts of the corpus's word pairs, which these tables lack. Give the corpus itself "
    "with --corpus, for a run of a -v1 task or a file"
)

Interval = tuple[float, float]


@dataclass(frozen=True)
class Naturalness:
    """Divergences are bits of symmetric KL, as the mean over instruction types.

    People are split in halves many times, and an interval holds 95% of those splits.
    """

    kl: float | None  # the system against people, over the instructions that parse
    human_kl: float | None  # people against people, at the same sample sizes
    ratio: float | None
    kl_all: float | None  # the same three over all instructions
    human_kl_all: float | None
    ratio_all: float | None
    intervals: Mapping[str, Interval | None]
    coverage: float | None  # the share of the people's commands that parse
    instructions: int  # of the system
    system_coverage: float | None
    by_type: Mapping[str, Json]
    unscored_types: Sequence[str]  # with too few instructions on one side
    overused: Sequence[Json]
    underused: Sequence[Json]
    signature: str
    people_ratio: float | None = None  # the ratio of the fitting speakers, at the same sample sizes
    auc: float | None = None  # over the instructions that parse. 0.5 is like people, and 1 unlike.
    auc_all: float | None = None  # over all text
    # For each AUC, the features that most mark the "system" and the "people".
    giveaways: Mapping[str, Mapping[str, Sequence[Json]]] = field(default_factory=dict)
    auc_signature: str = ""
    notes: Sequence[str] = ()  # why a figure is missing


def _patterns(counts: Counts, unparsed: bool, by_shape: bool = False) -> Counter[Key]:
    found = Counter((counts.shapes if by_shape else counts.unparsed) if unparsed else {})
    for (kind, *wording), n in counts.wordings.items():
        found[kind, pattern(tuple(wording))] += n
    return found


def _divergences(
    system: Counter[Key],
    people: Sequence[Counter[Key]],
    types: Sequence[str],
    seed: int,
    most: Counter[str] | None = None,
) -> NDArray[np.float64]:
    """Return the system's KL, the people's and the sample size (or NaNs) by split and type.

    ``most`` limits each type's samples.
    """
    orders = np.random.default_rng([seed, 0]).permuted(
        np.tile(range(len(people)), (SPLITS, 1)), axis=1
    )
    found = np.full((SPLITS, len(types), 3), np.nan)
    for column, kind in enumerate(types):
        # People are drawn from a stream of their own, so that their figure is the same beside
        # every system that has enough instructions.
        theirs, ours = (np.random.default_rng([seed, n, column]) for n in (1, 2))
        keys = sorted({key for each in people for key in each if key[0] == kind})
        human = np.array([[each[key] for key in keys] for each in people], dtype=np.int64)
        keys += sorted({key for key in system if key[0] == kind}.difference(keys))
        generated = np.array([system[key] for key in keys], dtype=np.int64)
        unsaid = np.zeros(len(keys) - human.shape[1], dtype=np.int64)  # by any person
        for row, order in enumerate(orders):
            halves = [human[half].sum(axis=0) for half in np.array_split(order, 2)]
            size = min(int(each.sum()) for each in (*halves, generated))
            size = size if most is None else min(size, most[kind])
            if size < FEWEST:
                continue
            one, other = (
                np.concatenate([theirs.multivariate_hypergeometric(half, size), unsaid])
                for half in halves
            )
            sample = ours.multivariate_hypergeometric(generated, size)
            against = (symmetric_kl(sample, one) + symmetric_kl(sample, other)) / 2
            found[row, column] = against, symmetric_kl(one, other), size
    return found


def _summary(found: NDArray[np.float64]) -> tuple[Json, Json]:
    """Average each split over the types that it scored, and return means and intervals."""
    scored = found[~np.isnan(found[:, :, 0]).all(axis=1)]
    means: Json = dict.fromkeys(("kl", "human_kl", "ratio"))
    intervals: Json = dict(means)
    if len(scored):
        system, human, _ = np.nanmean(scored, axis=1).T
        series = {"kl": system, "human_kl": human, "ratio": system[human > 0] / human[human > 0]}
        intervals |= {
            n: tuple(np.quantile(v, [0.025, 0.975]).tolist()) for n, v in series.items() if len(v)
        }
        means |= {"kl": float(system.mean()), "human_kl": float(human.mean())}
        means["ratio"] = means["kl"] / means["human_kl"] if means["human_kl"] else None
    return means, intervals


def _gaps(system: Counter[Key], human: Counter[Key], types: Sequence[str]) -> list[Json]:
    """Return each pattern's share of its type on both sides, the most overused first."""
    gaps: list[Json] = []
    for kind in types:
        ours, theirs = (
            Counter({k[1]: n for k, n in c.items() if k[0] == kind}) for c in (system, human)
        )
        gaps += [
            {
                "type": kind,
                "pattern": p,
                "system": ours[p] / ours.total(),
                "human": theirs[p] / theirs.total(),
            }
            for p in sorted(ours | theirs)
        ]
    return sorted(gaps, key=lambda gap: gap["human"] - gap["system"])


def require_speakers(tables: Tables) -> None:
    if len(tables.held_out) < 2:
        raise CorpusError(
            f"naturalness needs 2 held-out speakers, and the corpus has {len(tables.held_out)} "
            f"(of {len(tables.speakers)}). Give a corpus with more speakers."
        )


def naturalness(
    system: Counts, tables: Tables, grammar: Grammar, seed: int = 0, everyone: bool = False
) -> Naturalness:
    """Compare the system with random halves of the held-out speakers, in samples of one size.

    ``everyone`` takes all speakers, of a corpus that the system was not fitted on.
    """
    speakers, types = list(tables.speakers) if everyone else tables.held_out, list(grammar.types)
    speakers = [name for name in speakers if tables.speakers[name].lines]
    require_speakers(tables)
    people = tables.pooled(speakers)
    by_shape = bool(people.shapes)  # R2R's tables know no more of what does not parse
    parsed, everything = (
        _divergences(
            _patterns(system, unparsed, by_shape),
            [_patterns(tables.speakers[name], unparsed, by_shape) for name in speakers],
            types,
            seed,
        )
        for unparsed in (False, True)
    )
    if np.isnan(everything).all():
        raise CorpusError(
            f"too few instructions to compare: some type needs {FEWEST} from the system, which "
            f"gave {system.lines.total()} in all, and {FEWEST} from each half of the speakers."
        )
    by_type = {}
    for column, kind in enumerate(types):
        means, intervals = _summary(parsed[:, [column]])
        sizes = parsed[:, column, 2]
        by_type[kind] = means | {
            "ratio_all": _summary(everything[:, [column]])[0]["ratio"],
            "intervals": intervals,
            "coverage": people.coverage(kind)[1],
            "instructions": system.coverage(kind)[0],
            "sample": 0 if np.isnan(sizes).all() else round(float(np.nanmean(sizes))),
        }
    scored = [kind for kind in types if by_type[kind]["sample"]]
    gaps = _gaps(_patterns(system, False), _patterns(people, False), scored)
    (means, intervals), (means_all, intervals_all) = _summary(parsed), _summary(everything)
    sizes_used = "/".join(str(by_type[kind]["sample"]) for kind in types)
    return Naturalness(
        **means,
        **{f"{name}_all": value for name, value in means_all.items()},
        intervals=intervals | {f"{name}_all": value for name, value in intervals_all.items()},
        coverage=people.coverage()[1],
        instructions=system.lines.total(),
        system_coverage=system.coverage()[1],
        by_type=by_type,
        unscored_types=[kind for kind in types if kind not in scored],
        overused=[gap for gap in gaps[:_LISTED] if gap["system"] > gap["human"]],
        underused=[gap for gap in gaps[::-1][:_LISTED] if gap["system"] < gap["human"]],
        signature=(
            f"kl:symmetric-mean|bits|add:{SMOOTHING}|corpus:{tables.checksum[:8]}"
            f"|speakers:{len(speakers)}|splits:{SPLITS}|samples:{sizes_used}"
            f"|space:{grammar.checksum[:8]}|seed:{seed}"
        ),
    )


def people_ratio(system: Counts, tables: Tables, grammar: Grammar, seed: int) -> float | None:
    """Return the ratio that the fitting speakers get, in samples as large as the system's."""
    held_out = (tables.speakers[name] for name in tables.held_out)
    theirs = [_patterns(each, False) for each in held_out if each.lines]
    fitting = _patterns(tables.pooled(tables.fitting), False)
    said = Counter(key[0] for key in system.wordings.elements())
    means, _ = _summary(_divergences(fitting, theirs, list(grammar.types), seed, said))
    return cast(float | None, means["ratio"])


@cache
def _features(instruction: Key) -> list[str]:
    """Return an instruction's type, its pattern, and the pattern's words and their pairs."""
    kind, said = instruction[0], pattern(instruction[1:])
    return [f"type: {kind}", f"{kind}: {said}", *_with_words(word_pairs(said.split()))]


def _with_words(pairs: Sequence[str], joins: bool = False) -> list[str]:
    """Add the single words to a list of word pairs and joins, and drop the joins unless wanted."""
    words = [pair.partition(" ")[0] for pair in pairs]
    kept = [pair for pair, word in zip(pairs, words, strict=True) if joins or word != JOIN]
    return kept + [word for word in words if word not in (JOIN, START)]


def separate_parsed(system: Sample, people: Iterable[Counts], seed: int) -> Separation:
    """Classify single instructions that parse, by their types and patterns."""
    return separate(
        [list(map(_features, each)) for each in system.instructions],
        [[(_features(key), 1) for key in sorted(each.wordings.elements())] for each in people],
        seed,
    )


def separate_all(texts: Sequence[str], people: Passages, seed: int) -> tuple[Separation, bool]:
    """Classify passages by their masked words. Also return whether their joins counted.

    Joins count only where both sides show them, which a file with a clause on each line does not.
    """
    known = frozenset(people.vocabulary)
    ours = [clauses for text in texts if (clauses := list(masked_clauses(text, known)))]
    joins = people.has_joins and 2 * sum(len(each) > 1 for each in ours) > len(ours)
    theirs = [
        [
            (_with_words(bag, joins), sum(each.startswith(JOIN) for each in bag))
            for bag in people.bags(name)
        ]
        for name in people.speakers
    ]
    system = [[_with_words(clause, joins) for clause in each] for each in ours]
    return separate(system, theirs, seed), joins


def _passages(tables: Tables) -> Passages | None:
    """Return the tables' own passages, or the built-in ones if they are of the same corpus."""
    builtin = (builtin_tables(name, len(BUILTIN) - 1) for name in BUILTIN)
    same = (each for each in chain([tables], builtin) if each.checksum == tables.checksum)
    return next((each.passages for each in same if each.passages), None)


def report(
    system: Sample, tables: Tables, grammar: Grammar, seed: int = 0, everyone: bool = False
) -> Naturalness:
    """Return the whole report: the KL figures of ``naturalness``, and the classifier's."""
    result = naturalness(system.counts, tables, grammar, seed, everyone)
    speakers = list(tables.speakers) if everyone else tables.held_out
    parsed = separate_parsed(system, (tables.speakers[name] for name in speakers), seed)
    whole, joins = Separation(lack=_NO_PASSAGES), False
    if passages := _passages(tables):
        whole, joins = separate_all(system.texts, passages, seed)
    found = {"auc": parsed, "auc_all": whole}
    counted = {"auc": "auc, which counts only what parses,", "auc_all": "auc_all"}
    return replace(
        result,
        people_ratio=None if everyone else people_ratio(system.counts, tables, grammar, seed),
        auc=parsed.auc,
        auc_all=whole.auc,
        giveaways={name: {"system": x.system, "people": x.people} for name, x in found.items()},
        auc_signature=(
            f"auc:logistic|C:{PENALTY}|folds:{FOLDS}x{DRAWS}|corpus:{tables.checksum[:8]}"
            f"|speakers:{len(speakers)}|clauses:{parsed.size}/{whole.size}"
            f"|joins:{'yes' if joins else 'no'}|space:{grammar.checksum[:8]}|seed:{seed}"
        ),
        notes=[f"{counted[name]} {each.lack}." for name, each in found.items() if each.lack],
    )


def report_on_dialogues(
    episodes: Iterable[Episode], tables: Tables, grammar: Grammar, seed: int = 0
) -> Naturalness:
    """Return the whole report on what a policy said in these dialogues."""
    return report(sample_of_dialogues(episodes), tables, grammar, seed)

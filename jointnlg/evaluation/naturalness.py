"""How like people's a system's wording is.

The report has the 2012 paper's KL divergence (section 5), and the AUC of a classifier that tries
to tell the system from people.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain
from random import Random

import numpy as np

from jointnlg.agents.episodes import Episode
from jointnlg.core.errors import CorpusError
from jointnlg.core.storage import Json
from jointnlg.corpora.passages import JOIN, START, Passages, masked_clauses, word_pairs
from jointnlg.corpora.tables import BUILTIN, Counts, Key, Tables, builtin_tables
from jointnlg.evaluation import kl
from jointnlg.evaluation.classifier import DRAWS, FOLDS, PENALTY, Separation, separate
from jointnlg.evaluation.kl import FEWEST, SMOOTHING, Bits, Reference
from jointnlg.evaluation.samples import Sample, sample_of_dialogues
from jointnlg.language.grammar import Grammar, contents_of
from jointnlg.language.speaking import pattern

_LISTED = 5
_NO_PASSAGES = (
    "needs counts of the corpus's word pairs, which these tables lack. Give the corpus itself "
    "with --corpus"
)

Interval = tuple[float, float]
Spoken = Sequence[Sequence[Key]]  # the instructions of each dialogue, line or speaker


@dataclass(frozen=True)
class Naturalness:
    """Divergences are bits of symmetric KL, as the mean over instruction types.

    People are split in halves many times, and an interval holds 95% of those splits.
    """

    kl: float | None  # the system against people, over the instructions that parse
    human_kl: float | None  # people against people, which is the same beside every system
    ratio: float | None  # which grows with the size of a sample
    kl_all: float | None  # the same three over all instructions
    human_kl_all: float | None
    ratio_all: float | None
    intervals: Mapping[str, Interval | None]
    coverage: float | None  # the share of the people's commands that parse
    instructions: int  # of the system
    system_coverage: float | None
    by_type: Mapping[str, Json]
    unscored_types: Sequence[str]  # of which people have too few instructions
    overused: Sequence[Json]
    underused: Sequence[Json]
    signature: str
    people_ratio: float | None = None  # the ratio of the fitting speakers
    unsaid: float | None = None  # the share of people's instructions whose pattern it never used
    auc: float | None = None  # over the instructions that parse. 0.5 is like people, and 1 unlike.
    auc_wording: float | None = None  # the same, with types and details matched on both sides
    auc_all: float | None = None  # over all text
    # For each AUC, the features that most mark the "system" and the "people".
    giveaways: Mapping[str, Mapping[str, Sequence[Json]]] = field(default_factory=dict)
    auc_signature: str = ""
    notes: Sequence[str] = ()  # why a figure is missing, or rests on little


def _patterns(counts: Counts, unparsed: bool, by_shape: bool = False) -> Counter[Key]:
    found = Counter((counts.shapes if by_shape else counts.unparsed) if unparsed else {})
    for (kind, *wording), n in counts.wordings.items():
        found[kind, pattern(tuple(wording))] += n
    return found


def _summary(system: Bits, human: Bits) -> tuple[Json, Json]:
    """Average each split over the types, and return means and intervals."""
    if not system.size:
        nothing = dict.fromkeys(("kl", "human_kl", "ratio"))
        return nothing, nothing
    ours, theirs = system.mean(axis=0), human.mean(axis=0)
    series = {"kl": ours, "human_kl": theirs, "ratio": ours[theirs > 0] / theirs[theirs > 0]}
    means: Json = {"kl": float(ours.mean()), "human_kl": float(theirs.mean())}
    means["ratio"] = means["kl"] / means["human_kl"] if means["human_kl"] else None
    return means, {
        name: tuple(np.quantile(values, [0.025, 0.975]).tolist()) if len(values) else None
        for name, values in series.items()
    }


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
                "system": ours[p] / max(ours.total(), 1),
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
    parsed, whole = (
        Reference([_patterns(tables.speakers[s], unparsed, by_shape) for s in speakers], types)
        for unparsed in (False, True)
    )
    if not whole.types or system.lines.total() < FEWEST:
        raise CorpusError(
            f"too few instructions to compare: it needs {FEWEST} from the system, which gave "
            f"{system.lines.total()}, and {FEWEST} of some type from each half of the speakers."
        )
    ours, theirs = _patterns(system, False), _patterns(people, False)
    found = parsed.divergences(ours, seed) if ours else np.array([])
    found_all = whole.divergences(_patterns(system, True, by_shape), seed)

    def of_type(kind: str, reference: Reference, divergences: Bits) -> tuple[Json, Json]:
        rows = [n for n, each in enumerate(reference.types) if each == kind and divergences.size]
        return _summary(divergences[rows], reference.human[rows])

    by_type = {}
    for kind in types:
        means, intervals = of_type(kind, parsed, found)
        by_type[kind] = means | {
            "ratio_all": of_type(kind, whole, found_all)[0]["ratio"],
            "intervals": intervals,
            "coverage": people.coverage(kind)[1],
            "instructions": system.coverage(kind)[0],
            "sample": parsed.size if kind in parsed.types else 0,
        }
    means, intervals = _summary(found, parsed.human)
    means_all, intervals_all = _summary(found_all, whole.human)
    fitting = _patterns(tables.pooled(() if everyone else tables.fitting), False)
    mark = _summary(parsed.divergences(fitting, 0), parsed.human)[0]["ratio"] if fitting else None
    said = Counter(kind for kind, _ in ours.elements())
    gaps = _gaps(ours, theirs, [kind for kind in parsed.types if said[kind]])
    unsaid = sum(count for key, count in theirs.items() if not ours[key])
    return Naturalness(
        **means,
        **{f"{name}_all": value for name, value in means_all.items()},
        intervals=intervals | {f"{name}_all": value for name, value in intervals_all.items()},
        coverage=people.coverage()[1],
        instructions=system.lines.total(),
        system_coverage=system.coverage()[1],
        by_type=by_type,
        unscored_types=[kind for kind in types if kind not in parsed.types],
        overused=[gap for gap in gaps[:_LISTED] if gap["system"] > gap["human"]],
        underused=[gap for gap in gaps[::-1][:_LISTED] if gap["system"] < gap["human"]],
        signature=(
            f"kl:symmetric-mean|bits|add:{SMOOTHING}|corpus:{tables.checksum[:8]}"
            f"|speakers:{len(speakers)}|splits:{kl.SPLITS}|sample:{parsed.size}"
            f"|types:{','.join(parsed.types)}|all:{whole.size}x{len(whole.types)}"
            f"|space:{grammar.checksum[:8]}|seed:{seed}"
        ),
        people_ratio=mark,
        unsaid=unsaid / theirs.total() if theirs else None,
        notes=_scarce(said, parsed) if ours else [],
    )


def _scarce(said: Counter[str], reference: Reference) -> list[str]:
    """Tell of the types of which the system said less than a sample."""
    few = ", ".join(f"{said[k]} of {k}" for k in reference.types if said[k] < reference.size)
    note = (
        f"KL takes {reference.size} instructions of each type, and the system gave {few}. That "
        "raises it: a few are drawn again and again, and none count as words that nobody says."
    )
    return [note] if few else []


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


def separate_parsed(
    system: Sample, people: Iterable[Counts], seed: int, matched_in: Grammar | None = None
) -> Separation:
    """Classify single instructions that parse. Given a grammar, match their content first."""
    sides: list[Spoken] = [system.instructions, [sorted(x.wordings.elements()) for x in people]]
    ours, theirs = with_content_matched(sides, matched_in, seed) if matched_in else sides
    return separate(
        [list(map(_features, each)) for each in ours],
        [[(_features(key), 1) for key in each] for each in theirs],
        seed,
    )


def with_content_matched(sides: Sequence[Spoken], grammar: Grammar, seed: int) -> list[Spoken]:
    """Drop instructions at random, until each side has as many of each type with each detail."""

    @cache
    def content(key: Key) -> tuple[str, ...]:
        kind, *wording = key
        parts = grammar.types[kind].constituents if kind in grammar.types else ()
        variants = (part.variants.get(name) for part, name in zip(parts, wording, strict=False))
        tags = frozenset(tag for each in variants if each for tag in each.gives)
        return kind, *sorted(contents_of(tags))

    counts = [Counter(map(content, chain(*side))) for side in sides]
    random, matched = Random(seed), list[Spoken]()
    for side in sides:
        found = defaultdict(list)
        for group, keys in enumerate(side):
            for key in keys:
                found[content(key)].append((group, key))
        kept: list[list[Key]] = [[] for _ in side]
        for name, alike in found.items():
            for group, key in random.sample(alike, min(each[name] for each in counts)):
                kept[group].append(key)
        matched.append(kept)
    return matched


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
    same = (
        x for x in chain([tables], map(builtin_tables, BUILTIN)) if x.checksum == tables.checksum
    )
    return next((each.passages for each in same if each.passages), None)


def report(
    system: Sample, tables: Tables, grammar: Grammar, seed: int = 0, everyone: bool = False
) -> Naturalness:
    """Return the whole report: the KL figures of ``naturalness``, and the classifier's."""
    result = naturalness(system.counts, tables, grammar, seed, everyone)
    speakers = list(tables.speakers) if everyone else tables.held_out
    people = [tables.speakers[name] for name in speakers]
    parsed = separate_parsed(system, people, seed)
    wording = separate_parsed(system, people, seed, matched_in=grammar)
    whole, joins = Separation(lack=_NO_PASSAGES), False
    if passages := _passages(tables):
        whole, joins = separate_all(system.texts, passages, seed)
    found = {"auc": parsed, "auc_wording": wording, "auc_all": whole}
    lacks = []
    if parsed.lack:
        lacks.append(f"auc, which counts only what parses, {parsed.lack}.")
    elif wording.lack:
        lacks.append(f"auc_wording, once both sides' content is matched, {wording.lack}.")
    if whole.lack:
        lacks.append(f"auc_all {whole.lack}.")
    return replace(
        result,
        auc=parsed.auc,
        auc_wording=wording.auc,
        auc_all=whole.auc,
        giveaways={name: {"system": x.system, "people": x.people} for name, x in found.items()},
        auc_signature=(
            f"auc:logistic|C:{PENALTY}|folds:{FOLDS}x{DRAWS}|corpus:{tables.checksum[:8]}"
            f"|speakers:{len(speakers)}|clauses:{parsed.size}/{whole.size}"
            f"|matched:{wording.size}|joins:{'yes' if joins else 'no'}"
            f"|space:{grammar.checksum[:8]}|seed:{seed}"
        ),
        notes=[*lacks, *result.notes],
    )


def report_on_dialogues(
    episodes: Iterable[Episode], tables: Tables, grammar: Grammar, seed: int = 0
) -> Naturalness:
    """Return the whole report on what a policy said in these dialogues."""
    return report(sample_of_dialogues(episodes), tables, grammar, seed)

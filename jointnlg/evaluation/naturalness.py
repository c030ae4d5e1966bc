"""How like people's a system's wording is: the 2012 paper's KL divergence (section 5)."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from jointnlg.agents.episodes import Episode
from jointnlg.corpora.annotation import guess_type, shape
from jointnlg.corpora.phrases import CorpusParser
from jointnlg.corpora.records import Record
from jointnlg.corpora.sheets import read_rows
from jointnlg.corpora.tables import Counts, Key, Tables
from jointnlg.errors import CorpusError
from jointnlg.language.cleaning import clean
from jointnlg.language.grammar import Grammar
from jointnlg.language.speaking import FIRST, pattern
from jointnlg.metrics.kl import SMOOTHING, symmetric_kl
from jointnlg.storage import Json

SPLITS = 200
FEWEST = 10  # instructions of a type, in each sample, for that type to be scored
_LISTED = 5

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


def counts_of_dialogues(episodes: Iterable[Episode]) -> Counts:
    """Count the instructions, apart from a hunt's own, which have no human counterpart."""
    counts = Counts()
    for episode in episodes:
        for instruction in (each.said.instruction for each in episode.log if each.said.navigates):
            counts.lines[instruction.type, "parsed"] += 1
            counts.wordings[(instruction.type, *instruction.wording)] += 1
    return counts


def counts_of_file(path: Path, grammar: Grammar) -> Counts:
    """Every line that has words counts, by the same rules as a person's."""
    counts, parser = Counts(), CorpusParser(grammar)
    for text in filter(None, (clean(row.cells["text"]) for row in read_rows(path, ["text"]))):
        counts.add(Record(text, "", FIRST, None), parser)
        if not parser.parse(text):
            counts.shapes[guess_type(text, grammar.version), shape(text)] += 1
    return counts


def _patterns(counts: Counts, unparsed: bool, by_shape: bool = False) -> Counter[Key]:
    found = Counter((counts.shapes if by_shape else counts.unparsed) if unparsed else {})
    for (kind, *wording), n in counts.wordings.items():
        found[kind, pattern(tuple(wording))] += n
    return found


def _divergences(
    system: Counter[Key], people: Sequence[Counter[Key]], types: Sequence[str], seed: int
) -> NDArray[np.float64]:
    """Return the system's KL, the people's and the sample size (or NaNs) by split and type."""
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
        for row, order in enumerate(orders):
            halves = [human[half].sum(axis=0) for half in np.array_split(order, 2)]
            size = min(int(each.sum()) for each in (*halves, generated))
            if size < FEWEST:
                continue
            one, other = (
                np.pad(theirs.multivariate_hypergeometric(half, size), (0, len(keys) - len(half)))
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

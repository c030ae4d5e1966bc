"""``compare`` and ``naturalness``."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

import jointnlg
from jointnlg.cli import options
from jointnlg.cli.options import percent, print_json, print_table
from jointnlg.core.errors import SettingsError, StorageError
from jointnlg.core.storage import Json

if TYPE_CHECKING:
    from jointnlg.evaluation.naturalness import Naturalness

TestEpisodes = Annotated[int, Option(min=50, metavar="N", help="Unseen worlds to score in.")]
Jobs = Annotated[int | None, Option(min=1, metavar="N", help="Processes. [default: every core]")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="A Dask scheduler, in place of local cores.")
]


def compare(
    out: options.Out = None,
    realisers: Annotated[
        str, Option(metavar="LIST", help="Names or files, with commas.")
    ] = "bn,hmm",
    agent: Annotated[
        str,
        Option(metavar="LIST", help="The learner, and agents to join it: hierarchy,hsmq,ppo."),
    ] = "",
    env: Annotated[str, options.ENV] = "navigate",
    policy: options.Policy = None,
    preset: Annotated[
        str | None,
        Option(metavar="paper-2012", help="The paper's learner, and its settings."),
    ] = None,
    corpus: options.Corpus = None,
    words: options.Words = None,
    seeds: Annotated[
        int | None,
        Option(
            min=1,
            metavar="N",
            help="Trials of each condition and control. "
            "[default: 10, but 4 for the controls, and 3 for matched and the lesser baselines]",
        ),
    ] = None,
    controls: Annotated[
        bool | None,
        Option(
            "--controls/--no-controls",
            help="Without the controls, verdicts that need them are withheld. "
            "[default: with them, unless --out was begun without]",
        ),
    ] = None,
    episodes: options.Episodes = None,
    test_episodes: TestEpisodes = 500,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    encoding: options.Encoding = None,
    as_json: options.AsJson = False,
) -> None:
    """Compare joint and isolated learning with baselines and controls, and write a report.

    The same command goes on with an interrupted comparison. The exit status is 1 if a trial fails.
    """
    from jointnlg.comparison.claims import tally
    from jointnlg.comparison.conditions import PAPER_DIFFERS
    from jointnlg.comparison.report_tables import claims_table, conditions_table

    results = jointnlg.compare(
        realisers,
        out=out,
        agent=agent,
        env=env,
        policy=policy,
        preset=preset,
        corpus=corpus,
        words=words,
        seeds=seeds,
        controls=controls,
        episodes=episodes,
        test_episodes=test_episodes,
        jobs=jobs,
        scheduler=scheduler,
        progress=True,
    )
    if as_json:
        print_json(results)
    else:
        if results["headline"] == "strangers":
            print("Scores are for strangers to the building, unless a heading says otherwise.\n")
        for table in (conditions_table(results, intervals=False), claims_table(results)):
            if table.rows:
                print_table([table.header, *table.rows])
                print()
        print(tally(results["claims"]), end="\n\n")
        for question, sentences in results["answers"].items():
            print(question, *sentences, sep="\n  ", end="\n\n")
        if results["preset"]:
            print("What still differs from the paper:", *PAPER_DIFFERS, sep="\n- ", end="\n\n")
        print(f"The report is in {Path(results['out'], 'report.html')}")
    exit_on_failures(results)


def exit_on_failures(results: Json) -> None:
    """Tell each cause of a failed trial once, and exit with status 1 if there is any."""
    by_error: dict[str, list[str]] = {}
    for each in results["failures"]:
        by_error.setdefault(each["error"], []).append(f"{each['condition']}, seed {each['seed']}")
    for error, (first, *more) in by_error.items():
        others = f" and {len(more)} more" if more else ""
        print(f"Failed: {first}{others}: {error}", file=sys.stderr)
    if results["failures"]:
        print(f"The same command with --out {results['out']} tries them again.", file=sys.stderr)
        raise Exit(1)


def naturalness(
    source: Annotated[
        Path,
        Argument(metavar="RUN|FILE", help="A run, or an instruction or a direction on each line."),
    ],
    corpus: options.Corpus = None,
    words: options.Words = None,
    episodes: Annotated[int, Option(min=1, metavar="N", help="Dialogues with strangers.")] = 500,
    seed: options.Seed = 0,
    allow_import: options.AllowImport = False,
    encoding: options.Encoding = None,
    as_json: options.AsJson = False,
) -> None:
    """Measure how far wording is from that of people whom nothing was fitted on."""
    from jointnlg.corpora.loading import load_tables
    from jointnlg.evaluation.naturalness import report
    from jointnlg.evaluation.samples import sample_of_file
    from jointnlg.language.extending import load_grammar

    if not source.exists():
        raise StorageError(f"there is no run or file at {source}. Check the path.")
    if source.is_dir() and words:
        raise SettingsError("a run has its own words. Leave --words out.")
    if source.is_dir():
        result = jointnlg.load(source, allow_import=allow_import).naturalness(
            episodes, seed, corpus
        )
    else:
        grammar = load_grammar(words)
        tables = load_tables(corpus, grammar, fitting=False)
        result = report(sample_of_file(source, tables, grammar), tables, grammar, seed)
    if as_json:
        print_json(asdict(result))
    else:
        _print_naturalness(result)


def _print_naturalness(result: "Naturalness") -> None:
    from jointnlg.comparison.report_tables import figure

    rows: list[tuple[str, ...]] = [
        ("KL in bits [95% of splits]", "system", "people", "ratio", "coverage")
    ]
    whole = asdict(result)
    parts = [(kind, row, "") for kind, row in result.by_type.items()]
    for name, row, suffix in [
        *parts,
        ("mean", whole, ""),
        ("with what does not parse", whole, "_all"),
    ]:
        keys = [key + suffix for key in ("kl", "human_kl", "ratio")]
        bounds = [row["intervals"][key] or (None, None) for key in keys]
        cells = [
            figure(row[key], low, high, 2) for key, (low, high) in zip(keys, bounds, strict=True)
        ]
        rows.append((name, *cells, "" if suffix else percent(row["coverage"])))
    print_table(rows)
    print(f"\n{percent(result.system_coverage)} of its {result.instructions} instructions parse.")
    if result.unsaid is not None:
        print(f"It never used the pattern of {percent(result.unsaid)} of people's (unsaid).")
    if size := max(row["sample"] for row in result.by_type.values()):
        print(f"A sample has {size} of each type. Larger samples would give a larger ratio.")
    if result.people_ratio is not None:
        print(f"The people whom realisers are fitted on get a ratio of {result.people_ratio:.2f}.")
    if result.unscored_types:
        print(f"Left out, since people said too few: {', '.join(result.unscored_types)}.")
    for title, gaps in (("Overused", result.overused), ("Underused", result.underused)):
        print()
        lines = [
            (f"{g['pattern']} ({g['type']})", percent(g["system"]), percent(g["human"]))
            for g in gaps
        ]
        print_table([(f"{title}, as a share of its type", "system", "people"), *lines])
    _print_classifier(result)
    print(f"\n{result.signature}\n{result.auc_signature}")


def _print_classifier(result: "Naturalness") -> None:
    for name, auc, text in (
        ("auc", result.auc, "an instruction that parses"),
        ("auc_wording", result.auc_wording, "one with the same type and detail"),
        ("auc_all", result.auc_all, "a passage of any text"),
    ):
        if auc is None:
            continue
        print(f"\n{name} is {auc:.2f}: how well a classifier tells {text} from people's.")
        print("At 0.5 it cannot, and at 1 it always can.")
        for side, marks in result.giveaways[name].items():
            rows = [
                (m["feature"], f"{100 * m['system']:.1f}", f"{100 * m['human']:.1f}") for m in marks
            ]
            if rows:
                print()
                print_table([(f"Marks of the {side}, in 100 clauses", "system", "people"), *rows])
    for note in result.notes:
        print(f"\nNote: {note}")

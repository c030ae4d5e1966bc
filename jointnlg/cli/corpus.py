"""``corpus stats``, ``corpus annotate`` and ``corpus tables``."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from jointnlg.cli import options
from jointnlg.cli.options import percent, print_json, print_table
from jointnlg.core.errors import CorpusError
from jointnlg.core.outputs import check_output
from jointnlg.core.pseudonyms import pseudonym
from jointnlg.core.storage import Json

app = typer.Typer(
    help="Measure and annotate human instructions.", no_args_is_help=True, rich_markup_mode=None
)


@app.command()
def stats(
    path: Annotated[
        str | None, Argument(help="A corpus, or scout or r2r. Without one, the built-in r2r.")
    ] = None,
    words: options.Words = None,
    encoding: options.Encoding = None,
    as_json: options.AsJson = False,
) -> None:
    """Count the movement commands, and the share that the generation space parses."""
    from jointnlg.corpora.annotation import commonest_outside
    from jointnlg.corpora.loading import completed, read_corpus
    from jointnlg.corpora.own import ROW_GROUPS
    from jointnlg.corpora.tables import Tables, tabulate
    from jointnlg.language.extending import load_grammar

    grammar, row_groups = load_grammar(words), set(map(pseudonym, ROW_GROUPS))
    corpus = read_corpus(path, grammar)
    tables = corpus if isinstance(corpus, Tables) else tabulate(corpus, grammar)
    notes = tables.notes if isinstance(corpus, Tables) else completed(tables, corpus, grammar).notes
    records, others = ((), ()) if isinstance(corpus, Tables) else (corpus.records, corpus.others)
    commonest = commonest_outside([*(each.text for each in records), *others], grammar)

    def measure(speakers: list[str]) -> Json:
        counts = tables.pooled(speakers)

        def row(kind: str | None) -> Json:
            return dict(zip(("instructions", "coverage"), counts.coverage(kind), strict=True))

        by_type = {kind: row(kind) for kind in grammar.types}
        return {
            "speakers": len({*speakers} - {*row_groups, pseudonym("")}),
            **row(None),
            "by_type": by_type,
        }

    everyone, held_out = measure(list(tables.speakers)), measure(tables.held_out)
    if not isinstance(corpus, Tables) and corpus.named is not None:
        everyone["speakers"] = corpus.named
    if not (everyone["instructions"] or others):
        raise CorpusError(f"{path} holds no movement command. Give a folder with more dialogues.")
    outside = sum(n for key, n in tables.pooled(tables.speakers).lines.items() if "unparsed" in key)
    outside += len(others)
    if as_json:
        listed = [{"text": text, "count": count} for text, count in commonest]
        more = {"outside": outside, "commonest_outside": listed, "notes": notes}
        more["not_commands"] = len(others)
        print_json({**everyone, "held_out": held_out, "checksum": tables.checksum, **more})
        return
    speakers = f"{everyone['speakers'] or 'no'} speaker{'s' * (everyone['speakers'] != 1)}"
    by_row = not row_groups.isdisjoint(tables.speakers)
    apart = "split by row" if by_row else f"{held_out['speakers']} of them held out"
    print(f"{tables.corpus}: {speakers}" + f", {apart}" * bool(tables.speakers))
    rows = [("type", "commands", "parsed", "held out", "parsed")]
    for kind in (*everyone["by_type"], "all"):
        one, other = (group["by_type"].get(kind, group) for group in (everyone, held_out))
        rows.append(
            (
                kind,
                str(one["instructions"]),
                percent(one["coverage"]),
                str(other["instructions"]),
                percent(other["coverage"]),
            )
        )
    print_table(rows)
    print(
        f"\n{outside} fall outside the generation space{'. The commonest:' if commonest else '.'}"
    )
    for text, count in commonest:
        print(f"{count:6}  {text[:100]!r}")
    print(*notes, sep="\n", end="\n" * bool(notes))


@app.command()
def annotate(
    file: Annotated[Path, Argument(help="An instruction on each line, or a table with text.")],
    words: options.Words = None,
    encoding: options.Encoding = None,
    as_json: options.AsJson = False,
) -> None:
    """Print each line's type and constituents as a line of JSON. Blank lines are passed over."""
    from jointnlg.corpora import annotation
    from jointnlg.corpora.phrases import CorpusParser
    from jointnlg.corpora.sheets import read_rows
    from jointnlg.language.extending import load_grammar

    parser = CorpusParser(load_grammar(words))
    lines = (row.cells["text"] for row in read_rows(file, ["text"]))
    results = [annotation.annotate(line, parser) for line in lines]
    for result in [{"instructions": results}] if as_json else results:
        print_json(result)


@app.command()
def tables(
    path: Annotated[str, Argument(help="A corpus.")],
    out: Annotated[Path, Option(metavar="FILE", help="A JSON file, which `--corpus` accepts.")],
    only_shipped: Annotated[
        bool, Option("--only-shipped", help="Of SCOUT, count only the built-in tables' speakers.")
    ] = False,
    words: options.Words = None,
    replace: options.Replace = False,
    encoding: options.Encoding = None,
    as_json: options.AsJson = False,
) -> None:
    """Count a corpus into frequency tables like the built-in ones."""
    from jointnlg.corpora.loading import load_tables
    from jointnlg.language.extending import load_grammar

    check_output(out, "tables", replace, [path, words])
    counted = load_tables(path, load_grammar(words), only_shipped=only_shipped)
    counted.save(out)
    if as_json:
        print_json({"tables": str(out), "checksum": counted.checksum})
    else:
        print(f"The tables of {len(counted.speakers)} speakers are in {out}")

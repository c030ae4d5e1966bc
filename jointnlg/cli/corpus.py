"""``corpus stats``, ``corpus annotate`` and ``corpus tables``."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from jointnlg.cli import options
from jointnlg.cli.options import percent, print_json, print_table
from jointnlg.errors import CorpusError, StorageError
from jointnlg.storage import Json, read_text

app = typer.Typer(
    help="Measure and annotate human instructions.", no_args_is_help=True, rich_markup_mode=None
)


@app.command()
def stats(
    path: Annotated[
        Path | None, Argument(help="A SCOUT clone. Without one, the built-in tables.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Count the movement commands, and the share that the generation space parses."""
    from jointnlg.corpora.tables import load_tables
    from jointnlg.language.space import builtin_space

    tables = load_tables(path)

    def measure(speakers: list[str]) -> Json:
        counts = tables.pooled(speakers)

        def row(kind: str | None) -> Json:
            return dict(zip(("instructions", "coverage"), counts.coverage(kind), strict=True))

        by_type = {kind: row(kind) for kind in builtin_space().types}
        return {"speakers": len(speakers), **row(None), "by_type": by_type}

    everyone, held_out = measure(list(tables.speakers)), measure(tables.held_out)
    if not everyone["instructions"]:
        raise CorpusError(f"{path} holds no movement command. Give a folder with more dialogues.")
    if as_json:
        print_json({**everyone, "held_out": held_out, "checksum": tables.checksum})
        return
    print(
        f"{tables.corpus}: {everyone['speakers']} speakers, {held_out['speakers']} of them held out"
    )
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


@app.command()
def annotate(
    file: Annotated[Path, Argument(help="A text file with an instruction on each line.")],
    as_json: options.AsJson = False,
) -> None:
    """Print each line's type and constituents as a line of JSON. Blank lines are passed over."""
    from jointnlg.corpora import annotation
    from jointnlg.language.parsing import Parser
    from jointnlg.language.space import builtin_space

    parser = Parser(builtin_space())
    lines = filter(None, map(str.strip, read_text(file).split("\n")))
    results = [annotation.annotate(line, parser) for line in lines]
    for result in [{"instructions": results}] if as_json else results:
        print_json(result)


@app.command()
def tables(
    path: Annotated[Path, Argument(help="A SCOUT clone.")],
    out: Annotated[Path, Option(metavar="FILE", help="A .json file, which `--corpus` accepts.")],
    replace: Annotated[bool, Option("--replace", help="Overwrite the file.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Count a corpus into frequency tables like the built-in ones."""
    from jointnlg.corpora.tables import load_tables

    if out.suffix != ".json":
        raise StorageError(f"{out} must end in .json, or `--corpus` will not take it for tables.")
    if out.exists() and not replace:
        raise StorageError(f"{out} exists. Choose another --out, or add --replace.")
    counted = load_tables(path)
    counted.save(out)
    if as_json:
        print_json({"tables": str(out), "checksum": counted.checksum})
    else:
        print(f"The tables of {len(counted.speakers)} speakers are in {out}")

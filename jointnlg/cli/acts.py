"""``acts train``, ``generate``, ``evaluate`` and ``score``."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from jointnlg.cli import options
from jointnlg.cli.options import percent, print_json, print_table

if TYPE_CHECKING:
    from jointnlg.acts import Scores

app = typer.Typer(
    help="Generate sentences from dialogue acts.", no_args_is_help=True, rich_markup_mode=None
)

Data = Annotated[
    Path,
    Argument(metavar="DATA", help="A table of acts and sentences, or a folder of split files."),
]
ModelFolder = Annotated[Path, Argument(metavar="MODEL", help="A folder that `acts train` made.")]
Device = Annotated[str, Option(metavar="cpu|cuda|...", help="Where torch runs.")]
Split = Annotated[str, Option(metavar="standard|unseen", help="unseen holds out whole acts.")]
Part = Annotated[str, Option(metavar="test|valid", help="Which rows are scored.")]
Search = Annotated[str | None, Option(metavar="beam|sample", help="In place of the model's own.")]
Keywords = Annotated[
    str | None,
    Option(
        metavar="corpus|learnt|none",
        help="By which reranking finds yes/no slots. none also turns off its reader of values.",
    ),
]


def _report(scores: "Scores", as_json: bool) -> None:
    if as_json:
        print_json(asdict(scores))
        return
    print_table(
        [
            ("BLEU", f"{scores.bleu:.4f}"),
            ("ERR", "-" if scores.err is None else f"{scores.err:.2f}%"),
            ("faithful, by our own reader", percent(scores.faithfulness)),
            ("  in the references", percent(scores.human_faithfulness)),
            ("rows", str(scores.rows)),
            ("  without a sentence", str(scores.unanswered)),
            ("  composed from parts", str(scores.composed)),
            ("outputs per row", f"{scores.outputs_per_row:.2f}"),
            ("right polarity", percent(scores.polarity)),
            ("  in the references", percent(scores.human_polarity)),
            ("self-BLEU", "-" if scores.self_bleu is None else f"{scores.self_bleu:.4f}"),
            ("distinct bigrams", str(scores.distinct_bigrams)),
            ("not in training", percent(scores.novel)),
        ]
    )
    print(*scores.notes, scores.signature, sep="\n")


@app.command()
def train(
    data: Data,
    model: Annotated[
        str,
        Option(
            metavar="NAME|FILE",
            help="sclstm, deep, lstm, lstm-gated, rnn, rnn-gated, classlm, lookup, knn, "
            "handcrafted, or a settings file.",
        ),
    ] = "sclstm",
    split: Split = "standard",
    epochs: Annotated[
        int | None, Option(min=1, metavar="N", help="At most, in place of a network's own.")
    ] = None,
    seed: options.Seed = 0,
    device: Device = "cpu",
    out: options.Out = None,
    encoding: options.Encoding = None,
    as_json: options.AsJson = False,
) -> None:
    """Train a model, and save it."""
    from jointnlg import acts

    with options.output_folder(out, "acts") as out:
        acts.train(
            data,
            model,
            split=split,
            epochs=epochs,
            seed=seed,
            device=device,
            out=out,
            progress=True,
        )
    if as_json:
        print_json({"model": str(out)})
    else:
        print(f"The model is in {out}")


@app.command()
def generate(
    model: ModelFolder,
    act: Annotated[
        str, Argument(metavar="ACT", help="As in \"inform(name='the mill';area=east)\".")
    ],
    top: Annotated[int, Option(min=1, max=1000, metavar="N", help="How many sentences.")] = 5,
    gates: Annotated[
        Path | None, Option(metavar="FILE", help="Plot the best one's gates, as PNG or SVG.")
    ] = None,
    search: Search = None,
    keywords: Keywords = None,
    seed: options.Seed = 0,
    device: Device = "cpu",
    replace: options.Replace = False,
    as_json: options.AsJson = False,
) -> None:
    """Print sentences for an act, best first."""
    from jointnlg import acts

    loaded, decoding = acts.load(model, device=device), {"search": search, "keywords": keywords}
    outputs = loaded.generate(act, top, seed=seed, decoding=decoding)
    if gates is not None:
        loaded.plot_gates(act, gates, seed=seed, decoding=decoding, replace=replace)
    if as_json:
        print_json({"outputs": outputs})
    else:
        print(*outputs, sep="\n")


@app.command()
def evaluate(
    model: ModelFolder,
    data: Data,
    outputs: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the outputs, as JSON Lines.")
    ] = None,
    part: Part = "test",
    search: Search = None,
    keywords: Keywords = None,
    seed: options.Seed = 0,
    device: Device = "cpu",
    encoding: options.Encoding = None,
    replace: options.Replace = False,
    as_json: options.AsJson = False,
) -> None:
    """Generate sentences for a corpus, and score them."""
    from jointnlg import acts

    loaded, decoding = acts.load(model, device=device), {"search": search, "keywords": keywords}
    scores = loaded.evaluate(
        data, part=part, outputs=outputs, seed=seed, decoding=decoding, replace=replace
    )
    _report(scores, as_json)


@app.command()
def score(
    data: Data,
    file: Annotated[
        Path,
        Argument(
            metavar="FILE",
            help='A plain line, or {"act": ..., "outputs": [...]}, for each act or row.',
        ),
    ],
    split: Split = "standard",
    part: Part = "test",
    encoding: options.Encoding = None,
    as_json: options.AsJson = False,
) -> None:
    """Score any system's outputs."""
    from jointnlg import acts

    _report(acts.score(data, file, split=split, part=part), as_json)

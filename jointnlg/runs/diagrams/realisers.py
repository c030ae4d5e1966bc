"""One instruction type's Bayesian network (the paper's Figure 2) or HMM trellis (its Figure 1)."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from textwrap import shorten, wrap

from matplotlib.figure import Figure

from jointnlg.core.plotting import COLOURS
from jointnlg.language.grammar import ABSENT, DETAILS, NO_TAGS, Tags, Wording
from jointnlg.realisers.compiled import GIVEN, NEED, CompiledRealiser
from jointnlg.realisers.protocol import NEEDS
from jointnlg.runs.diagrams.page import LINE, WIDTH, Box, Page

_IN_NETWORK, _IN_TRELLIS = 4, 5  # variants that are shown of a constituent
_OTHERS = "(others)"
_FAINT = 0.005  # Less probable steps through the trellis are not drawn.


def marginals(realiser: CompiledRealiser, kind: str, need: str) -> dict[str, dict[str, float]]:
    """Return the exact probability of each constituent's variants, given the need.

    The constituents are summed out in order, each as soon as no later one has it as a parent.
    """
    tables, found = realiser.types[kind]["constituents"], {}
    parts = realiser.grammar.types[kind].constituents
    states: Mapping[tuple[tuple[str, str], ...], float] = {((GIVEN, "no"), (NEED, need)): 1.0}
    for number, part in enumerate(parts):
        table, shares = tables[part.name], dict.fromkeys(part.variants, 0.0)
        kept = {GIVEN, *(p for later in parts[number + 1 :] for p in tables[later.name]["parents"])}
        onward: defaultdict[tuple[tuple[str, str], ...], float] = defaultdict(float)
        for state, weight in states.items():
            known = dict(state)
            row = table["rows"]["|".join(known[parent] for parent in table["parents"])]
            for variant, probability in zip(table["variants"], row, strict=True):
                given = {GIVEN: "yes"} if part.variants[variant].gives & DETAILS else {}
                after = known | given | {part.name: variant}
                onward[tuple(x for x in after.items() if x[0] in kept)] += weight * probability
                shares[variant] += weight * probability
        states, found[part.name] = onward, shares
    return found


def likeliest_path(realiser: CompiledRealiser, kind: str) -> tuple[float, Wording]:
    """Return an HMM's most probable grammatical wording (Viterbi), after its probability."""
    best: dict[object, tuple[float, Wording, Tags]] = {None: (1.0, (), NO_TAGS)}
    for at, table in enumerate(realiser.types[kind]["constituents"].values()):
        paths, best = best.values(), {}
        for p, path, tags in paths:
            row = dict(zip(table["variants"], table["rows"]["".join(path[-1:])], strict=True))
            for variant in realiser.grammar.types[kind].allowed(at, tags, None):
                longer = (p * row[variant.name], (*path, variant.name), tags | variant.gives)
                state = variant.name, longer[2]
                best[state] = max(best.get(state, longer), longer)
    return max(best.values())[:2]


def _label(variant: str) -> str:
    return "(nothing)" if variant == ABSENT else variant


def _number(probability: float) -> str:
    return f"{probability:.2f}" if probability >= 0.005 else "<0.01"


def draw_network(realiser: CompiledRealiser, kind: str) -> Figure:
    """Draw a node for each constituent, with its likeliest variants under either need."""
    page, fitted = Page(f"The Bayesian network of the type '{kind}'"), realiser.types[kind]
    tables, prior = fitted["constituents"], fitted[NEED] or {"": 1.0}
    shares = {need: marginals(realiser, kind, need) for need in NEEDS if need in prior}
    shares = shares or {"": marginals(realiser, kind, "")}
    boxes, top = {}, 0.42
    for name, table in tables.items():
        mean = {v: sum(prior[n] * shares[n][name][v] for n in shares) for v in table["variants"]}
        shown = sorted(mean, key=lambda variant: -mean[variant])[:_IN_NETWORK]
        lines = [
            (shorten(_label(v), 44), [each[name][v] for each in shares.values()]) for v in shown
        ]
        if rest := mean.keys() - {*shown}:
            sums = [sum(each[name][v] for v in mean if v in rest) for each in shares.values()]
            lines.append((f"({len(rest)} other{'s' * (len(rest) > 1)})", sums))
        boxes[name] = box = Box(WIDTH / 2, top, 3.4, (len(lines) + 1) * LINE + 0.1)
        heads = [f"{need} need" if need else "P" for need in shares]
        _node(page, box, name, heads, [(text, [*map(_number, row)]) for text, row in lines])
        top += box.height + 0.2
    children = {p: [n for n in tables if p in tables[n]["parents"]] for p in (NEED, GIVEN, *tables)}
    sides = {
        NEED: (0, [f"{need} {share:.2f}" for need, share in prior.items()]),
        GIVEN: (1, ["yes, once an earlier", "part gave a detail"]),
    }
    for parent, (side, text) in sides.items():
        if children[parent]:
            box = Box(0.62 + side * (WIDTH - 1.24), top / 2 - 0.15, 1.1, 3 * LINE + 0.1)
            page.box(box, facecolor="#fdf0d5", linestyle="--" if side else "-")
            for number, line in enumerate([parent, *text]):
                weight = "normal" if number else "bold"
                page.text((box.x, box.y + 0.11 + number * LINE), line, weight=weight)
            for child in children[parent]:
                start, end = box.at(1 - side, 0.5), boxes[child].at(side, 0.5)
                bus = start[0] + (-0.12 if side else 0.12)
                page.arrow(start, (bus, start[1]), arrowstyle="-")
                page.arrow((bus, start[1]), (bus, end[1]), arrowstyle="-")
                page.arrow((bus, end[1]), end)
    for number, (name, box) in enumerate(boxes.items()):
        for child in children[name]:
            if (gap := [*boxes].index(child) - number) == 1:
                page.arrow(box.at(0.5, 1), boxes[child].at(0.5, 0))
            else:
                page.arrow(box.at(1, 0.8), boxes[child].at(1, 0.2), -0.6 / gap, color=COLOURS[0])
    return page.finished(
        top - 0.2,
        "Each grey node is a part of the instruction. An arrow leads from a parent to a child.",
        "The figures are the network's probabilities of that part's variants, over all wordings.",
    )


def _node(
    page: Page, box: Box, name: str, heads: list[str], lines: list[tuple[str, list[str]]]
) -> None:
    page.box(box, facecolor="#f0f0f0")
    left, right = box.at(0, 0)[0] + 0.08, box.at(1, 0)[0] - 0.08
    for number, (text, cells) in enumerate([(name, heads), *lines]):
        y = box.y + 0.11 + number * LINE
        page.text((left, y), text, ha="left", weight="normal" if number else "bold")
        for column, cell in enumerate(reversed(cells)):
            page.text((right - 0.6 * column, y), cell, ha="right")


def draw_trellis(realiser: CompiledRealiser, kind: str) -> Figure:
    """Draw a row of states for each constituent, and the probable steps from row to row."""
    page, tables = Page(f"The HMM's trellis of the type '{kind}'"), realiser.types[kind]
    tables, shares = tables["constituents"], marginals(realiser, kind, "")
    probability, path = likeliest_path(realiser, kind)
    best, boxes, top = dict(zip(tables, path, strict=True)), dict[tuple[str, str], Box](), 0.42
    for name, share in shares.items():
        ranked = sorted(share, key=lambda variant: (variant != best[name], -share[variant]))
        shown = sorted(ranked[:_IN_TRELLIS], key=lambda variant: -share[variant])
        nodes = {variant: share[variant] for variant in shown}
        if rest := ranked[_IN_TRELLIS:]:
            nodes[_OTHERS] = sum(share[variant] for variant in rest)
        texts = {variant: wrap(_label(variant), 15) for variant in nodes}
        height = (max(map(len, texts.values())) + 1) * LINE + 0.08
        page.text((0.08, top + height / 2), name, ha="left", weight="bold")
        for n, (variant, lines) in enumerate(texts.items()):
            box = boxes[name, variant] = Box(3.9 + n - (len(nodes) - 1) / 2, top, 0.92, height)
            is_best = variant == best[name]
            page.box(box, **{"edgecolor": COLOURS[0], "linewidth": 1.8} if is_best else {})
            for number, line in enumerate(lines):
                page.text((box.x, top + 0.1 + number * LINE), line, size=6.5)
            page.text((box.x, top + height - 0.1), _number(nodes[variant]), size=6.5, color="0.3")
        top += height + 0.55
    for before, name in pairwise(tables):
        steps: defaultdict[tuple[Box, Box], float] = defaultdict(float)
        for one, share_before in shares[before].items():
            for other, p in zip(tables[name]["variants"], tables[name]["rows"][one], strict=True):
                start = boxes.get((before, one)) or boxes[before, _OTHERS]
                steps[start, boxes.get((name, other)) or boxes[name, _OTHERS]] += share_before * p
        for (start, end), share_of_step in steps.items():
            is_best = (start, end) == (boxes[before, best[before]], boxes[name, best[name]])
            if is_best or share_of_step >= _FAINT:
                style = {"color": COLOURS[0], "zorder": 2} if is_best else {"color": "0.6"}
                width = 0.2 + 7 * share_of_step
                page.arrow(
                    start.at(0.5, 1), end.at(0.5, 0), 0, arrowstyle="-", linewidth=width, **style
                )
    words = " ".join(variant for variant in path if variant != ABSENT)
    return page.finished(
        top - 0.55,
        "Each row is an observed symbol, a part of the instruction. Its states are phrases, "
        "with their probabilities.",
        f"A line's width is the probability of that step; those under {_FAINT} are left out.",
        f"The likeliest path that the grammar allows, in blue, is '{words}' ({probability:.3f}).",
    )

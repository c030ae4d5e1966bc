"""The hierarchy of subtasks, with what each decides and sees, and the calls between them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from textwrap import wrap

from matplotlib.figure import Figure

from jointnlg.agents.hierarchical import Experience
from jointnlg.agents.subtasks import Subtask
from jointnlg.core.plotting import COLOURS
from jointnlg.core.storage import Json
from jointnlg.runs.diagrams.page import LINE, WIDTH, Box, Page

_ROWS = (
    ("root", "repair"),
    ("planning",),
    ("warning", "reference", "navigation"),
    ("warn", "press", "take", "low", "high"),
)  # All other subtasks come in a last row.
_CALLS = {
    "root": ("repair", "planning"),
    "repair": ("planning",),
    "planning": ("warning", "reference", "navigation"),
    "warning": ("warn",),
    "reference": ("press", "take"),
    "navigation": ("low", "high"),
}
_FILLS = {"content": "#ffffff", "planning": "#fdf0d5", "surface": "#e4e4e4"}
_LETTERS = 17.5  # in an inch of text
_Line = tuple[str, Json]  # with its style


def type_shares(met: Experience) -> dict[str, float]:
    """Return the share of each instruction type among a subtask's choices in training."""
    counts = Counter({a[5:]: n for a, n in met.tries.items() if a.startswith("type:") and n})
    return {name: count / counts.total() for name, count in counts.items()}


def _lines(subtask: Subtask, rows: int, width: float) -> Iterator[_Line]:
    letters = int(width * _LETTERS)
    yield subtask.name, {"weight": "bold", "size": 8}
    for label, names, style in (
        ("decides", subtask.decisions, {"color": "0.3"}),
        ("sees", subtask.own, {}),
        ("and", subtask.shared, {"color": COLOURS[0], "style": "italic"}),
    ):
        text = f"{label} {', '.join(names)}" if names else ""
        yield from ((line, {"size": 6.5} | style) for line in wrap(text, letters))
    yield f"{rows:,} row{'s' * (rows != 1)} learnt", {"size": 6.5, "color": "0.3"}


def draw_hierarchy(subtasks: Sequence[Subtask], tables: Mapping[str, Experience]) -> Figure:
    """Draw the subtasks. ``tables`` has what each has met, under its name."""
    page, left = Page("The hierarchy of subtasks"), {each.name: each for each in subtasks}
    shares = {name: type_shares(table) for name, table in tables.items()}
    rows = [[left.pop(name) for name in row if name in left] for row in _ROWS]
    low, high = shares.get("low", {}), shares.get("high", {})
    rows.append(sorted(left.values(), key=lambda s: (s.name in high) - (s.name in low)))
    boxes, top = {}, 0.42
    for row in filter(None, rows):
        pitch = min((WIDTH - 0.1) / len(row), 2.9)
        width = min(pitch - 0.08, 2.2)
        texts = [[*_lines(each, tables[each.name].rows, width)] for each in row]
        height = max(map(len, texts)) * LINE + 0.1
        top += 0.3 * (row is rows[-1])  # for the shares on the arrows
        for n, (subtask, lines) in enumerate(zip(row, texts, strict=True)):
            box = Box(WIDTH / 2 + (n - (len(row) - 1) / 2) * pitch, top, width, height)
            page.box(box, facecolor=_FILLS[subtask.stage])
            for number, (line, style) in enumerate(lines):
                page.text((box.x, top + 0.11 + number * LINE), line, **style)
            boxes[subtask.name] = box
        top += height + 0.3
    for name, parent in boxes.items():
        for child in (*_CALLS.get(name, ()), *shares[name]):
            if child in boxes:
                _call(page, parent, boxes[child], shares[name].get(child))
    return page.finished(
        top - 0.3,
        "White: content selection. Yellow: utterance planning. Grey: surface realisation.",
        "Variables in blue italics come from other stages, or were added in the settings.",
        "An arrow is a call. A share is of the caller's choices of a type, in training.",
    )


def _call(page: Page, parent: Box, child: Box, share: float | None) -> None:
    if parent.y == child.y:
        page.arrow(parent.at(1, 0.5), child.at(0, 0.5))
        return
    lean = max(-0.3, min(0.3, (child.x - parent.x) / 6))
    start, end = parent.at(0.5 + lean, 1), child.at(0.5 - lean, 0)
    page.arrow(start, end)
    if share is not None:
        middle = (0.4 * start[0] + 0.6 * end[0], 0.4 * start[1] + 0.6 * end[1])
        label = f"{share:.0%}" if share >= 0.005 else "<1%"
        page.text(middle, label, size=6.5, bbox={"color": "white", "pad": 0.6})

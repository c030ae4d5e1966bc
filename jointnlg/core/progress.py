"""A progress bar with the time left, on standard error."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

T = TypeVar("T")


def tracked(items: Iterable[T], total: int, title: str, show: bool) -> Iterator[T]:
    """Yield the items under a progress bar. A log gets a line for each tenth in its place."""
    if not show:
        yield from items
        return
    console = Console(stderr=True)
    columns = (
        title,
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(elapsed_when_finished=True),
    )
    with Progress(*columns, console=console, speed_estimate_period=3600) as bar:
        task = bar.add_task(title, total=total)
        for done, item in enumerate(items, 1):
            yield item
            bar.advance(task)
            if (
                not console.is_terminal
                and done < total
                and 10 * done // total > 10 * (done - 1) // total
            ):
                left = bar.tasks[0].time_remaining
                console.print(f"{title} {done}/{total}" + (f", {left:.0f} s left" if left else ""))

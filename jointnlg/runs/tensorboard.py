"""Writes training episodes as TensorBoard logs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from jointnlg.agents.episodes import Outcome


@contextmanager
def episode_logger(folder: Path | None, done: int) -> Iterator[Callable[[int, Outcome], None]]:
    """Yield a function that logs a numbered episode. Logs beyond ``done`` are superseded."""
    if folder is None:
        yield lambda number, outcome: None
        return
    from torch.utils.tensorboard import SummaryWriter

    with SummaryWriter(str(folder), purge_step=done + 1, flush_secs=5) as writer:

        def log(number: int, outcome: Outcome) -> None:
            for name, value in outcome._asdict().items():
                writer.add_scalar(f"episode/{name}", value, number)

        yield log

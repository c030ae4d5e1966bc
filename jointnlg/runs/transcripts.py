"""The dialogues of an evaluation, as JSON Lines."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from jointnlg.agents.episodes import Episode
from jointnlg.core.outputs import marked_line
from jointnlg.core.storage import Json, stamp, write_atomically
from jointnlg.dialogue.engine import Exchange
from jointnlg.render.text import turns_of

VERSION = 1
KIND = "dialogues"


def write_dialogues(
    path: Path, episodes: Iterable[Episode], own_factors: Sequence[str]
) -> list[Episode]:
    """Write a line for each dialogue as it is played, and return them all without their logs."""
    played: list[Episode] = []

    def lines() -> Iterator[bytes]:
        for episode in episodes:
            body = {
                "episode": len(played),
                "familiar": episode.familiar,
                **episode.outcome._asdict(),
                "text": [turn.words for turn in turns_of(episode.log)],
                "said": [_instruction(each, own_factors) for each in episode.log],
            }
            played.append(episode._replace(log=()))
            yield marked_line(KIND, stamp("dialogue", VERSION, body)).encode()

    write_atomically(path, lines())
    return played


def _instruction(exchange: Exchange, own_factors: Sequence[str]) -> Json:
    said, own = exchange.said, zip(own_factors, exchange.own_factors, strict=True)
    return {
        "turn": exchange.turn,
        "words": said.command.words,
        "type": said.instruction.type,
        "need": said.need,
        "reaction": exchange.reaction,
        "moves": exchange.moves,
        "factors": exchange.factors._asdict() | dict(own),
    }

"""A dialogue as an animated GIF."""

from collections.abc import Sequence
from itertools import groupby

from jointnlg.dialogue.engine import Exchange
from jointnlg.render.pictures import as_gif, draw_game
from jointnlg.render.text import turns_of
from jointnlg.tasks.navigation import Game

_READING, _MOVE, _PAUSE, _END = 90, 160, 900, 2500  # milliseconds; reading is for each word
_FRAMES = 150  # with more moves than this, some are left out


def film(game: Game, log: Sequence[Exchange]) -> bytes:
    """Play the log's moves again in a game that has not begun."""
    frames, trail = [], [game.pose]
    every = 1 + sum(len(exchange.moves) for exchange in log) // _FRAMES
    groups = groupby(log, key=lambda exchange: exchange.turn)
    for turn, (_, exchanges) in zip(turns_of(log), groups, strict=True):
        said = turn._replace(reactions=())
        frames.append((draw_game(game, said, trail), _PAUSE + _READING * len(turn.words.split())))
        for move in "".join(exchange.moves for exchange in exchanges):
            game.move(move)
            trail.append(game.tripped or game.pose)
            if not len(trail) % every:
                frames.append((draw_game(game, said, trail), _MOVE))
        frames.append((draw_game(game, turn, trail), _PAUSE))
    return as_gif([*frames[:-1], (frames[-1][0], _END)])

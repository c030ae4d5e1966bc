"""A server on loopback, and a scripted follower that reads what is meant from the server's log."""

import threading
from contextlib import contextmanager

from jointnlg.play.games import MOVES
from jointnlg.play.server import listen, make_app, server_of
from jointnlg.world.grid import HEED

ACTIONS = {move: name for name, move in MOVES.items()}

# The only way to the goal is by the lift, two floors up.
TOWER = """
map ground floor:
>..l.

map first floor:
...l.

map second floor:
.a.#.b.#.c.
...#...#.*.
#+###+###+#
l..........

legend:
l = lift
a = room 2.12
b = room X-ray room
c = room 2.14
"""


@contextmanager
def serving(study):
    with listen("127.0.0.1", 0) as listener:
        server = server_of(make_app(study))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def last_dialogue(games):
    with games.log.transaction() as db:
        return games.dialogue(db.execute("SELECT * FROM games ORDER BY id DESC").fetchone())


def turn_of(games, react=lambda: "perform"):
    """The actions for the turn that the last game is in."""
    dialogue, moves = last_dialogue(games), ""
    world = dialogue.game.world
    for said, ways in zip(dialogue.turn, dialogue.ways, strict=True):
        meant = [way for way in ways if world.walk(said.start, way) == said.end]
        if not meant or react() == "help":
            return [*(ACTIONS[move] for move in moves), "help"]
        moves += meant[0].replace(HEED, "")
    return [ACTIONS[move] for move in moves] + ["done"] * (not moves.endswith("U"))

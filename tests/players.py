"""Servers on loopback, and a scripted follower that reads what is meant from the server's log."""

import json
import multiprocessing
import os
import socket
import sys
import threading
from contextlib import contextmanager, redirect_stdout

import jointnlg.studies.games
from jointnlg.cli import main
from jointnlg.studies.games import MOVES
from jointnlg.studies.server import listen, make_app, server_of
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


# The code is red, blue. Green opens the door.
VAULT = """
map:
>.1.2.$.#..
.......3D..

legend:
1 = red button
2 = blue button
3 = green button opens D
D = door
$ = safe opened by 1 2
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _run(arguments, folder, environment, pipe):
    os.chdir(folder)
    os.environ.update(environment)
    jointnlg.studies.games._SIMULATED = 10
    with open(pipe.fileno(), "w", closefd=False) as out, redirect_stdout(out):
        sys.stderr = open(os.devnull, "w")  # noqa: PTH123, SIM115
        main(arguments)


class Command:
    """`jointnlg play` or `rate` in a process of its own, which can be killed and run again.

    The processes are forked from one that has done the imports, which take seconds.
    """

    def __init__(self, *arguments):
        self.arguments = [*map(str, arguments), "--port", str(free_port()), "--json"]

    def __enter__(self):
        context = multiprocessing.get_context("forkserver")
        modules = ("cli", "runs.run", "studies.server", "studies.systems", "studies.records")
        context.set_forkserver_preload([f"jointnlg.{name}" for name in modules])
        ours, theirs = context.Pipe(duplex=False)
        arguments = self.arguments, os.getcwd(), dict(os.environ), theirs  # noqa: PTH109
        self.process = context.Process(target=_run, args=arguments, daemon=True)
        self.process.start()
        theirs.close()
        with ours, open(ours.fileno(), closefd=False) as printed:
            self.printed = json.loads(printed.readline())
        self.url = self.printed["url"]
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.join()

    @contextmanager
    def killed(self):
        self.__exit__()
        yield
        self.__enter__()


@contextmanager
def serving(study, *names, port=0):
    with listen("127.0.0.1", port) as listener:
        server = server_of(make_app(study, names))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = server.force_exit = True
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


def play_out(games, token=None, react=lambda: "perform", scripted=True):
    page, token = games.start(token, scripted)
    while page["phase"] == "playing":
        for action in turn_of(games, react):
            page = games.act(token, page["step"], action)
    return page, token

"""Twenty scripted players use `jointnlg play` at once, on loopback, while it is killed five times.

    python benchmarks/players.py RUN

Each presses 4 to 10 keys a second, as a quick person does. After a kill the same command is run
again, and each player fetches the state and goes on, as the page does. A last stretch has no
pauses. The peer is a request for the stylesheet, which needs neither the game nor the disk.
"""

import json
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from random import Random
from statistics import quantiles

from printing import print_table

from jointnlg.studies.findings import report
from jointnlg.studies.records import read_records

PLAYERS, KILLS, SECONDS = 20, 5, 5  # the seconds that each server lives, on average
QUICK, NO_PAUSE = "a quick person's", "no pause"


class Study:
    """What the players share: the pace, their waits, and the actions that they have sent."""

    def __init__(self, port: int) -> None:
        self.port, self.pace = port, QUICK
        self.waits: dict[tuple[str, str], list[float]] = defaultdict(list)
        self.acknowledged: list[tuple[int, int, str]] = []  # game, step and action
        self.unanswered: list[tuple[int, int, str]] = []

    def play(self, seed: int) -> None:
        connection, rng = HTTPConnection("127.0.0.1", self.port), Random(seed)
        headers, page = {"Content-Type": "application/json"}, None

        def ask(kind: str, path: str, body: dict | None = None) -> dict:
            pace, start = self.pace, time.perf_counter()
            connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
            response = connection.getresponse()
            data = response.read()
            self.waits[pace, kind].append(1000 * (time.perf_counter() - start))
            if response.status != 200:
                raise RuntimeError(f"{path}: {data}")
            if cookie := response.getheader("Set-Cookie"):
                headers["Cookie"] = cookie.partition(";")[0]
            return json.loads(data) if path.startswith("/api") else {}

        while self.pace:
            time.sleep(rng.uniform(0.1, 0.25) if self.pace == QUICK or not page else 0)
            sent = None
            try:
                if page is None:
                    page = ask("other", "/api/state")
                elif page["phase"] == "questions":
                    marks = dict.fromkeys(("clear", "natural", "satisfied"), rng.randint(1, 5))
                    page = ask("other", "/api/questionnaire", marks)
                elif page["phase"] != "playing":
                    page = ask("next instruction", "/api/start", {"scripted": True})
                else:
                    action = rng.choice(["forward", "left", "right", "done"])
                    sent = int(page["id"].rpartition("-")[2]), page["step"], action
                    kind = "next instruction" if action == "done" else "move"
                    page = ask(kind, "/api/action", {"step": page["step"], "action": action})
                    self.acknowledged.append(sent)
                    sent = None
                    if action == "done":
                        ask("stylesheet", "/pages/style.css")
            except (OSError, HTTPException):
                self.unanswered += [sent] if sent else []
                connection.close()
                page = None


def main(run: Path) -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        study, rng = Study(free.getsockname()[1]), Random(0)
    command = [sys.executable, "-m", "jointnlg", "play", run, "--port", str(study.port), "--json"]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(PLAYERS) as pool:
        players = [pool.submit(study.play, seed) for seed in range(PLAYERS)]
        try:
            for life in range(KILLS + 1):
                with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as server:
                    try:
                        log = Path(folder, json.loads(server.stdout.readline())["log"])
                        time.sleep(SECONDS * rng.uniform(0.8, 1.2))
                        if life == KILLS:
                            study.pace = NO_PAUSE
                            time.sleep(SECONDS)
                            study.pace = ""
                            for each in players:
                                each.result()
                            copy = Path(shutil.copy(log / "log.sqlite", Path(folder, "copy")))
                    finally:
                        server.kill()
        finally:
            study.pace = ""
        with closing(sqlite3.connect(copy)) as db:
            stored = Counter(db.execute("SELECT game, step, action FROM actions"))
            (people,) = db.execute("SELECT count(*) FROM people").fetchone()
        same = report(read_records(copy, True)) == report(read_records(log, True))
        folders = len([*log.parent.iterdir()])
    extra = stored - Counter(study.acknowledged)
    faults = {
        "lost": (Counter(study.acknowledged) - stored).total(),
        "stored twice or never sent": (extra - Counter(study.unanswered)).total(),
    }
    rows = [
        ("acknowledged actions", len(study.acknowledged)),
        *faults.items(),
        ("stored, with the answer cut off by a kill", extra.total()),
        ("participants, and folders", f"{people}, {folders}"),
        ("a copy made while serving gives the same report", same),
        ("the machine's load, and its cores", f"{os.getloadavg()[0]:.1f}, {os.cpu_count()}"),
    ]
    print_table(f"{PLAYERS} players through {KILLS} kills", ("Measure", "Value"), rows)
    rows = []
    for pace in (QUICK, NO_PAUSE):
        for kind in ("move", "next instruction", "stylesheet"):
            cuts = quantiles(waits := study.waits[pace, kind], n=20)
            rows.append((pace, kind, len(waits), f"{cuts[9]:.0f}", f"{cuts[18]:.0f}"))
    print_table("Waits", ("Pace", "Answer", "Requests", "Median ms", "95th percentile"), rows)
    if any(faults.values()) or not same or (people, folders) != (PLAYERS, 1):
        sys.exit("The log does not hold what was acknowledged.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())

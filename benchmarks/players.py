"""How long 20 scripted players at once wait for `jointnlg play`, on loopback.

    python benchmarks/players.py RUN

Each acts as fast as a quick person (4 to 10 keys a second), or with no pause at all. The peer is a
request for the stylesheet, which every player also makes after each turn.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from random import Random
from statistics import quantiles
from urllib.parse import urlsplit

from printing import print_table

PLAYERS, SECONDS = 20, 15


def player(address: str, seed: int, pausing: bool, waits: dict[str, list[float]]) -> None:
    connection, rng = HTTPConnection(address), Random(seed)
    headers = {"Content-Type": "application/json"}

    def ask(kind: str, path: str, body: dict | None = None) -> dict:
        start = time.perf_counter()
        connection.request(
            "GET" if body is None else "POST",
            path,
            None if body is None else json.dumps(body).encode(),
            headers,
        )
        response = connection.getresponse()
        data = response.read()
        waits[kind].append(1000 * (time.perf_counter() - start))
        if response.status != 200:
            sys.exit(f"{path}: {data}")
        if cookie := response.getheader("Set-Cookie"):
            headers["Cookie"] = cookie.partition(";")[0]
        return {} if body is None else json.loads(data)

    page, end = {"phase": "welcome"}, time.monotonic() + SECONDS
    while time.monotonic() < end:
        time.sleep(pausing * rng.uniform(0.1, 0.25))
        if page["phase"] == "questions":
            page = ask("other", "/api/questionnaire", {"clear": 3, "natural": 3, "satisfied": 3})
        elif page["phase"] != "playing":
            page = ask("next instruction", "/api/start", {"scripted": True})
        elif rng.random() < 0.75:
            page = ask(
                "move",
                "/api/action",
                {"step": page["step"], "action": rng.choice(["forward", "left", "right"])},
            )
        else:
            page = ask("next instruction", "/api/action", {"step": page["step"], "action": "done"})
            ask("stylesheet", "/pages/style.css")


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as log:
        flags = "--log", log, "--port", "0", "--json"
        command = [sys.executable, "-m", "jointnlg", "play", sys.argv[1], *flags]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
            try:
                address = urlsplit(json.loads(server.stdout.readline())["url"]).netloc
                for pausing in (True, False):
                    waits: dict[str, list[float]] = defaultdict(list)
                    with ThreadPoolExecutor(PLAYERS) as pool:
                        for each in [
                            pool.submit(player, address, n, pausing, waits) for n in range(PLAYERS)
                        ]:
                            each.result()
                    for kind in ("next instruction", "move", "stylesheet"):
                        cuts = quantiles(waits[kind], n=20)
                        pace = "a quick person's" if pausing else "no pause"
                        rows.append(
                            (pace, kind, len(waits[kind]), f"{cuts[9]:.0f}", f"{cuts[18]:.0f}")
                        )
            finally:
                server.terminate()
    print_table(
        f"{PLAYERS} players", ("Pace", "Answer", "Requests", "Median ms", "95th percentile"), rows
    )


if __name__ == "__main__":
    main()

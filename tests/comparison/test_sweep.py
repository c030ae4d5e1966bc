"""A sweep's files, which are the same however its runs are spread or interrupted."""

import csv
import json
import os
import random
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest
from joblib import parallel_config
from scipy import stats

import jointnlg
from jointnlg.comparison.software import Software
from jointnlg.comparison.sweep_figure import draw_sweep
from jointnlg.comparison.workers import workers
from jointnlg.core.settings import read_toml

VARY = {"agent.temperature": [1, 3], "env.follower.familiar": [0.9, 1]}
ENV = Path(__file__).with_name("small.toml")
SMALL = {"realiser": "hmm", "env": ENV, "seeds": 2, "episodes": 5, "test_episodes": 50}
FLAGS = [f"--{name.replace('_', '-')}={value}" for name, value in SMALL.items()]
FLAGS += ["--vary", "agent.temperature=1.0, 3", "--vary=env.follower.familiar=0.9,1"]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    jointnlg.sweep(VARY, **SMALL, out=folder, jobs=1)
    return folder


@pytest.fixture
def begun(finished, tmp_path):
    """The sweep with five of its eight runs, and no tables."""
    folder = tmp_path / "begun"
    shutil.copytree(finished / "trials", folder / "trials")
    shutil.copy(finished / "sweep.json", folder)
    for path in folder.glob("trials/[123]-*-seed1.json"):
        path.unlink()
    return folder


def snapshot(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


def runs_in(folder):
    return len(list(folder.glob("trials/[0-9]*.json")))


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_each_row_is_a_run_and_each_mean_has_its_interval(finished):
    rows, means = (
        list(csv.DictReader((finished / name).read_text().splitlines()))
        for name in ("results.csv", "means.csv")
    )
    assert [(*(float(row[key]) for key in VARY), row["seed"]) for row in rows] == [
        (heat, share, seed) for heat in (1, 3) for share in (0.9, 1) for seed in "01"
    ]
    settings = {"agent": {"temperature": 1}, "env": read_toml(ENV) | {"follower": {"familiar": 1}}}
    scores = jointnlg.train("hmm", **settings, episodes=5, seed=1).evaluate(50, 1)
    assert (float(rows[3]["reward"]), float(rows[3]["unaided"])) == (scores.reward, scores.unaided)
    interval = stats.ttest_1samp([float(row["reward"]) for row in rows[2:4]], 0)
    ends = [float(means[1][f"reward_{end}"]) for end in ("low", "high")]
    assert ends == pytest.approx(list(interval.confidence_interval()))

    points = json.loads((finished / "results.json").read_text())["points"]
    panel = next(a for a in draw_sweep(points, list(VARY)).axes if a.get_ylabel() == "Reward")
    line = panel.containers[1]
    assert (panel.get_xlabel(), line.get_label()) == (
        "agent.temperature",
        "env.follower.familiar=1.0",
    )
    assert line[2][0].get_segments()[0].ravel() == pytest.approx([1, ends[0], 1, ends[1]])
    assert (finished / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_it_goes_on_after_a_kill_and_two_jobs_give_the_same_files(cli, finished, begun):
    command = [sys.executable, "-m", "jointnlg", "sweep", *FLAGS, "--jobs=1", "--out", begun]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            wait_for(lambda: runs_in(begun) > 5 or process.poll() is not None)
        finally:
            process.kill()
    assert 5 < runs_in(begun) < 8
    kept = {path: path.stat().st_mtime_ns for path in begun.glob("trials/[0-9]*.json")}
    (begun / "trials/.3-run-seed1.json.1.partial").write_text("{")
    status, out, _ = cli("sweep", *FLAGS, "--jobs=2", "--out", begun)
    assert (status, out.splitlines()[1].split()[:3]) == (0, ["1.0,", "0.9", "2"])
    assert kept == {path: path.stat().st_mtime_ns for path in kept}
    assert snapshot(begun) == snapshot(finished)


def test_a_process_that_dies_loses_no_other_call():
    calls = {0: partial(dict, a=1), 1: partial(os._exit, 1), 2: partial(dict, a=2)}
    with workers(2, None, Software()) as spread:
        results = dict(spread(calls))
    assert (results[0], results[2]) == ({"a": 1}, {"a": 2})
    assert "died" in results[1]


def test_calls_in_threads_do_not_share_a_global_random_stream():
    def call(seed):
        random.seed(seed)
        time.sleep(0.05)
        return {"drawn": random.random()}

    with parallel_config(backend="threading"), workers(3, None, Software()) as spread:
        results = dict(spread({seed: partial(call, seed) for seed in range(3)}))
    assert results == {seed: {"drawn": random.Random(seed).random()} for seed in range(3)}


def test_another_sweeps_folder_is_refused(cli, begun):
    before = snapshot(begun)
    status, _, message = cli("sweep", *FLAGS, "--episodes=6", "--out", begun)
    assert (status, snapshot(begun)) == (2, before)
    assert "holds another sweep: it differs in conditions.agent.episodes" in message


def test_one_cause_of_failure_is_told_once(cli, tmp_path, monkeypatch):
    (tmp_path / "broken_agent.py").write_text(
        "class Broken:\n    def __init__(self, env): pass\n    def act(self, *_): return 1 / 0"
    )
    monkeypatch.chdir(tmp_path)
    flags = "--agent=broken_agent:Broken", "--vary=realiser=hmm", "--jobs=1", "--out=out"
    status, _, message = cli("sweep", *flags)
    assert (status, message.count("division by zero")) == (1, 1)
    assert "seed 0 and 2 more" in message


def test_a_plug_ins_code_is_part_of_the_rules_and_its_folder_is_not_stored(tmp_path):
    module, out = tmp_path / "first_legal.py", tmp_path / "out"
    (tmp_path / "a.toml").write_text('factory = "first_legal:Agent"')
    module.write_text(
        "class Agent:\n"
        "    def __init__(self, env): self.env = env\n"
        "    def act(self, *_): return int(self.env.action_masks().argmax())\n"
    )
    vary = {"agent": [tmp_path / "a.toml"]}
    run = partial(jointnlg.sweep, vary, **SMALL | {"seeds": 1}, out=out, jobs=1)
    assert run()["failures"] == []
    assert not any(os.fsencode(tmp_path) in content for content in snapshot(out).values())
    module.write_text(module.read_text() + "    cost = 2\n")
    with pytest.raises(jointnlg.JointNLGError, match="other code in a plug-in"):
        run()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A scheduler on loopback, and its processes, which share no folder."""

    def dask(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--host=127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address=127.0.0.1:0"]
        folder = tmp_path_factory.mktemp("dask")
        processes.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))

    processes, card = [], tmp_path_factory.mktemp("card") / "card.json"
    try:
        dask("scheduler", "--port=0", f"--scheduler-file={card}")
        wait_for(lambda: card.exists() and card.read_text().endswith("}"))
        address = json.loads(card.read_text())["address"]
        for threads in (1, 2):
            dask("worker", address, f"--nthreads={threads}", "--no-nanny", "--local-directory=.")
        yield address, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_same_files_though_a_worker_is_killed(finished, begun, cluster):
    address, processes = cluster
    with ThreadPoolExecutor() as background:
        running = background.submit(jointnlg.sweep, VARY, **SMALL, out=begun, scheduler=address)
        wait_for(lambda: running.done() or runs_in(begun) > 5)
        processes[1].kill()
        assert runs_in(begun) < 8
        assert running.result(timeout=180)["failures"] == []
    assert snapshot(begun) == snapshot(finished)


@pytest.mark.parametrize(
    ("name", "ours", "told"),
    [("rules", lambda: "other", "jointnlg's code is "), ("installed", str, "numpy is ")],
)
def test_a_worker_with_other_software_is_refused(name, ours, told, cluster, monkeypatch):
    def run(software):
        with workers(None, cluster[0], software) as spread:
            return dict(spread({0: dict}))

    assert run(Software()) == {0: {}}  # and so a worker has joined
    monkeypatch.setattr(f"jointnlg.comparison.software.{name}", ours)
    with pytest.raises(jointnlg.JointNLGError, match=f"the worker tcp://.* differs: .*{told}"):
        run(Software())
    # One that joins after that check runs nothing either.
    monkeypatch.setattr("jointnlg.comparison.workers._refuse_other_software", lambda *_: None)
    assert told in run(Software())[0]


def test_a_plug_ins_code_counts_but_not_its_line_ends(tmp_path):
    file, software = tmp_path / "mine.py", Software(modules=[("mine", str(tmp_path))])
    file.write_bytes(b"x = 1\n")
    wanted = software.versions()
    file.write_bytes(b"x = 1\r\n")
    assert not software.differences(wanted)
    file.write_bytes(b"x = 2\n")
    assert software.differences(wanted).startswith("the module mine is ")


def test_an_unreachable_scheduler_is_a_clear_error(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("jointnlg.comparison.workers._CONNECT_SECONDS", 0.5)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        status, _, message = cli("compare", "--scheduler", address, "--out", tmp_path / "out")
    assert status == 2
    assert f"cannot reach a Dask scheduler at {address}" in message
    assert not (tmp_path / "out").exists()

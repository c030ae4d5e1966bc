"""Comparisons and sweeps that were made under other rules report, and gain no trial.

released.zip holds the JSON files that the commands in COMMANDS wrote. `first` is the first
release's, `second` and `sweep` are the second's, and `mixed` is `first` with a third seed that the
second release added.
"""

import json
import zipfile
from pathlib import Path
from statistics import fmean

import pytest

import jointnlg

SMALL = "--episodes 5 --test-episodes 50 --jobs 1"
COMMANDS = {
    "first": f"compare --realisers hmm {SMALL} --seeds 2",
    "mixed": f"compare --realisers hmm {SMALL} --seeds 3",
    "second": f"compare --realisers hmm {SMALL} --seeds 1 --env navigate-v0 --agent hsmq "
    "--preset paper-2012",
    "sweep": f"sweep --realiser hmm {SMALL} --seeds 2 --vary env=navigate,navigate-v0 "
    "--vary agent.turn_penalty=0,2",
}
FIGURES = ("seeds", "success", "turns", "reward", "kl_ratio")


@pytest.fixture(autouse=True)
def released(tmp_path, monkeypatch):
    with zipfile.ZipFile(Path(__file__).with_name("released.zip")) as file:
        file.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    for name in COMMANDS:
        Path(name, "plot.svg" if name == "sweep" else "report.html").write_text("as it was")


@pytest.fixture
def run(cli):
    return lambda name, flags="": cli(*f"{COMMANDS[name]} {flags} --json --out {name}".split())


def snapshot(folder, pattern="*.*"):
    return {path: path.read_bytes() for path in Path(folder).rglob(pattern)}


def read(path):
    return json.loads(Path(path).read_text())


def figures(results):
    rows = [r for table in ("conditions", "controls", "points") for r in results.get(table, [])]
    return [[row[key] for key in FIGURES] for row in rows]


@pytest.mark.parametrize("name", ["first", "second", "sweep"])
def test_its_own_command_and_out_alone_give_the_stored_figures_and_change_no_file(name, run):
    before, stored = snapshot(name), read(f"{name}/results.json")
    status, out, _ = run(name)
    alone = (jointnlg.sweep if name == "sweep" else jointnlg.compare)(out=name)
    assert status == 0
    assert figures(json.loads(out)) == figures(alone) == figures(stored)
    assert (alone.get("preset"), alone["libraries"]) == (stored.get("preset"), stored["libraries"])
    assert alone.get("claims") == stored.get("claims")
    assert snapshot(name) == before


@pytest.mark.parametrize("name", ["first", "second", "sweep"])
def test_its_figures_are_printed_without_columns_for_what_it_lacks(name, cli):
    status, out, _ = cli(COMMANDS[name].split()[0], "--out", name)
    assert (status, "Reward" in out, "familiar" in out, "strangers" in out) == (
        0,
        True,
        False,
        False,
    )


def test_a_lost_report_is_drawn_from_the_trials_alone():
    stored, kept = read("sweep/results.json"), snapshot("sweep", "*seed*") | snapshot(".", "swe*.*")
    for name in ("sweep", "second"):
        Path(name, "results.json").unlink()
    assert figures(jointnlg.sweep(out="sweep")) == figures(stored)
    assert "<svg" in Path("sweep/plot.svg").read_text()
    assert kept.items() <= snapshot(".").items()
    jointnlg.compare(out="second")
    page = Path("second/report.html").read_text()
    for part in ("in the task navigate-v0", "under the rules release-2", "turn_cost = 12.0"):
        assert part in page
    assert "--seeds" not in page


def test_trials_that_the_second_release_added_to_the_firsts_are_not_pooled(run):
    kept = snapshot("mixed", "*seed*") | snapshot("mixed", "comparison.json")
    success = [read(f"mixed/trials/0-joint-seed{seed}.json")["success"] for seed in range(3)]
    results = json.loads(run("mixed")[1])
    assert figures(results) == figures(read("first/results.json"))
    assert results["conditions"][0]["success"] == fmean(success[:2]) != fmean(success)
    apart = results["other_rules"][0]
    assert (results["rules"], apart["rules"]) == ("release-1", "release-2")
    assert (apart["seeds"], apart["success"]) == (1, success[2])
    assert "hmm joint, release-2" in Path("mixed/report.html").read_text()
    assert kept.items() <= snapshot("mixed").items()


@pytest.mark.parametrize(
    ("name", "flags", "told"),
    [
        ("first", "--seeds 3", "lacks seed 2 of hmm joint"),
        ("first", "--controls", "--controls"),
        ("first", "--episodes 6", "--episodes"),
        ("first", "--test-episodes 60", "--test-episodes"),
        ("first", "--realisers bn", "--realiser"),
        ("first", "--agent ppo", "--agent"),
        ("first", "--policy argmax", "--policy"),
        ("first", "--preset paper-2012", "--preset"),
        ("first", "--corpus r2r", "--corpus"),
        ("first", "--env treasure-hunt", "--env"),
        ("first", "--env other.toml", "--env"),
        ("first", "--env my.world", "--env"),
        ("sweep", "--seeds 3", "lacks seed 2"),
        ("sweep", "--vary agent.floor=0", "--vary"),
    ],
)
def test_a_command_that_needs_more_trials_is_refused_with_the_reason(name, flags, told, run):
    Path("other.toml").write_text("[world]\nrooms = [3, 6]")
    Path("my.world").write_text("map:\n>..*")
    before = snapshot(name)
    status, _, message = run(name, flags)
    assert (status, snapshot(name)) == (2, before)
    assert "made under other rules" in message
    assert told in message


def test_a_file_of_settings_that_are_gone_is_known_again(run):
    Path("own.toml").write_text('kind = "navigate"\n[reward]\nturn_cost = 12\nweight = 8')
    assert run("first", "--env own.toml --corpus scout")[0] == 0


def test_an_unfinished_comparison_reports_what_it_has(run):
    for lost in ("results.json", "report.html", "trials/1-isolated-seed1.json"):
        Path("first", lost).unlink()
    assert "lacks seed 1 of hmm isolated" in run("first")[2]
    rows = jointnlg.compare(out="first")["conditions"]
    assert [row["seeds"] for row in rows] == [2, 1, 2, 2, 2, 2]
    assert Path("first/report.html").exists()


@pytest.mark.parametrize(
    ("name", "change", "told"),
    [
        ("comparison.json", {"conditions": None}, "is damaged (conditions"),
        ("comparison.json", {"conditions": [{"env": 3}]}, "is damaged (conditions.0.label"),
        ("comparison.json", {"version": 4}, "has format version 4"),
        ("trials/0-joint-seed0.json", {"kl": "high"}, "is damaged (kl"),
        ("trials/0-joint-seed0.json", {"curve": [[1]]}, "is damaged (curve.0"),
    ],
)
def test_damage_is_named_by_file_and_place(name, change, told, run):
    path = Path("first", name)
    path.write_text(json.dumps(read(path) | change))
    status, _, message = run("first")
    assert (status, f"{path} {told}" in message) == (2, True), message

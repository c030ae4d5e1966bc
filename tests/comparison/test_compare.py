import csv
import json
import re
import shutil
from pathlib import Path

import pytest

import jointnlg
from jointnlg.agents.episodes import held_out_episodes, score
from jointnlg.comparison import experiment, report, worlds
from jointnlg.comparison import study as comparison
from jointnlg.core.rules import rules
from jointnlg.core.settings import read_toml
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.runs.run import agent_of

ENV = Path(__file__).with_name("small.toml")
SMALL = {"realisers": ["hmm"], "env": ENV, "episodes": 8, "test_episodes": 50}
FLAGS = ["--realisers=hmm", f"--env={ENV}", "--episodes=8", "--test-episodes=50", "--jobs=1"]

DRAW = report._write_figures


@pytest.fixture(scope="module", autouse=True)
def cheap():
    """Few seeds by default, and few splits of the speakers."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("jointnlg.evaluation.kl.SPLITS", 4)
        patch.setattr(experiment, "SEEDS", 2)
        patch.setattr(experiment, "CONTROL_SEEDS", 1)
        patch.setattr(experiment, "BASELINE_SEEDS", 1)
        patch.setattr("jointnlg.evaluation.classifier.DRAWS", 1)
        yield


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("comparison")
    jointnlg.compare(**SMALL, out=folder, jobs=1)
    return folder


@pytest.fixture
def copy(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def snapshot(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


def test_the_report_has_every_condition_in_every_form(copy, monkeypatch):
    monkeypatch.setattr(report, "_write_figures", DRAW)
    finished = Path(jointnlg.compare(**SMALL, out=copy, jobs=1)["out"])
    rows = json.loads((finished / "results.json").read_text())["conditions"]
    assert [row["mode"] for row in rows] == [
        "joint",
        "isolated",
        "greedy",
        "sampling",
        "random",
        "matched",
        "scripted",
        "expert",
    ]
    table = list(csv.DictReader((finished / "results.csv").read_text().splitlines()))
    page, latex = ((finished / name).read_text() for name in ("report.html", "results.tex"))
    for row, line in zip(rows, table, strict=True):
        assert row.keys() >= {"realiser", "policy", "success", "satisfaction", "reward", "kl_ratio"}
        assert row.keys() >= {"unaided", "auc", "auc_all", "people_ratio", "probability", "cas"}
        assert (
            float(line["turns"])
            == row["turns"]
            == pytest.approx(sum(s["turns"] for s in row["by_seed"]) / row["seeds"])
        )
        assert row.keys() >= {"auc_wording", "unsaid"}
        for kind in ("strangers", "familiar"):
            for name in ("success", "turns", "reward"):
                assert float(line[f"{kind}_{name}"]) == row[kind][name]
        assert f"{row['strangers']['turns']:.2f}<" in page
        assert f"{row['strangers']['turns']:.2f}" in latex
    assert len({(row["human_kl"], row["by_seed"][0]["signature"]) for row in rows}) == 1
    assert {link[:5] for link in re.findall(r'(?:src|srcset|href)="([^#"]+)', page)} == {"data:"}
    assert (finished / "curves.png").read_bytes().startswith(b"\x89PNG")
    assert "Joint less isolated" in (finished / "curves.svg").read_text()


def test_a_trial_is_what_train_and_evaluate_give(finished):
    trial = json.loads((finished / "results.json").read_text())["conditions"][1]["by_seed"][1]
    run = jointnlg.train("hmm", env=ENV, mode="isolated", episodes=8, seed=1)
    scores, natural = run.evaluate(50, 1), run.naturalness(50, 1)
    assert (trial["reward"], trial["unaided"]) == (scores.reward, scores.unaided)
    assert (trial["kl_ratio"], trial["people_ratio"]) == (natural.ratio, natural.people_ratio)
    assert trial["familiar"]["reward"] == scores.familiar.reward
    strangers = score(held_out_episodes(*agent_of(run), 50, 1, familiar=False))
    assert (trial["strangers"]["episodes"], trial["strangers"]["reward"]) == (50, strangers.reward)
    progress = json.loads((finished / "trials/1-isolated-seed1.json").read_text())["progress"]
    fixed = score(held_out_episodes(*agent_of(run), 10, 1, "validation", familiar=False))
    assert [episodes for episodes, _ in progress] == [2, 4, 6, 8]
    assert progress[-1][1] == fixed.reward


def test_a_seeds_worlds_are_built_once_and_only_while_there_is_room(monkeypatch):
    one, other = (NavigateEnv("hmm", {"reward": {"weight": n}}).simulation for n in (1, 2))
    for each in (one, other):
        worlds.share_worlds(each, 3, "test", 2)
    assert one.episode(3, "test", 1)[0].task is other.episode(3, "test", 1)[0].task
    monkeypatch.setattr(worlds, "_MOST_CELLS", 1)
    worlds.share_worlds(other, 4, "test", 2)
    assert list(other.drawn) == [(4, "test", 0)]
    worlds.forget_worlds()


def test_a_control_learns_from_its_own_reward_and_is_scored_under_the_real_one(finished):
    rows = {
        row["mode"]: row for row in json.loads((finished / "results.json").read_text())["controls"]
    }
    run = jointnlg.train("hmm", env=read_toml(ENV) | {"reward": {"weight": 0}}, episodes=8)
    assert rows["no-product"]["reward"] == run.evaluate(50, 0, ENV).reward
    assert rows["untrained"]["kl_ratio"] > 0


def test_controls_can_be_left_out_and_added_later(cli, finished, copy):
    plan = json.loads((copy / "comparison.json").read_text())
    plan["conditions"] = [each for each in plan["conditions"] if not each["control"]]
    (copy / "comparison.json").write_text(json.dumps(plan))
    out = cli("compare", *FLAGS, "--out", copy)[1]
    assert ("than our best script?" in out, "teach anything?" in out) == (True, False)
    assert cli("compare", *FLAGS, "--out", copy, "--controls")[0] == 0
    assert snapshot(copy).items() >= snapshot(finished).items()  # It has more of the baselines.
    assert not json.loads(cli("compare", *FLAGS, "--out", copy, "--no-controls", "--json")[1])[
        "controls"
    ]


def test_two_jobs_give_the_same_files_as_one(finished, copy):
    for mode in ("no-product", "blind-wording"):  # whose scores need no splits of the speakers
        next(copy.glob(f"trials/*-{mode}-*")).unlink()
    jointnlg.compare(**SMALL, out=copy, jobs=2)
    assert snapshot(copy) == snapshot(finished)


def test_a_failed_trial_is_reported_and_only_what_is_missing_is_run_again(
    cli, finished, copy, monkeypatch
):
    real, calls = comparison.run_trial, []

    def flaky(*arguments):
        calls.append(arguments[-1])
        if len(calls) == 1:
            raise MemoryError("no room")
        return real(*arguments)

    monkeypatch.setattr(comparison, "run_trial", flaky)
    (copy / "trials/0-joint-seed0.json").unlink()
    (copy / "trials/2-greedy-seed1.json").write_text("{")
    status, out, message = cli("compare", *FLAGS, "--out", copy, "--json")
    assert (status, calls) == (1, [0, 1])
    assert "hmm joint, seed 0: MemoryError: no room" in message
    assert "MemoryError: no room" in (copy / "report.html").read_text()
    assert [row["seeds"] for row in json.loads(out)["conditions"]] == [1, 2, 2, 1, 1, 1, 1, 2]
    assert (cli("compare", *FLAGS, "--out", copy)[0], calls) == (0, [0, 1, 0])
    assert snapshot(copy) == snapshot(finished)


def test_a_folder_with_other_settings_or_files_is_refused(cli, finished, copy):
    status, _, message = cli("compare", *FLAGS, "--episodes=11", "--out", copy)
    assert status == 2
    assert "differs in conditions.agent.episodes." in message
    assert snapshot(copy) == snapshot(finished)
    assert "differs in conditions" in cli("compare", *FLAGS, "--policy=argmax", "--out", copy)[2]
    (copy / "comparison.json").unlink()
    assert "already holds claims.csv" in cli("compare", *FLAGS, "--out", copy)[2]


def test_once_the_rules_change_it_reports_and_gains_no_trial(finished, copy, monkeypatch):
    stored = json.loads((copy / "results.json").read_text())
    monkeypatch.setattr("jointnlg.comparison.closed.rules", lambda: "later")
    results = jointnlg.compare(**SMALL, out=copy)
    assert (results["conditions"], results["rules"]) == (stored["conditions"], rules())
    with pytest.raises(jointnlg.JointNLGError, match=f"other rules .{rules()}, and today's are la"):
        jointnlg.compare(**SMALL, out=copy, seeds=3)
    assert snapshot(copy) == snapshot(finished)


def test_a_trial_copied_from_a_folder_of_other_rules_is_neither_pooled_nor_replaced(copy):
    path = copy / "trials/0-joint-seed1.json"
    path.write_text(other := path.read_text().replace(rules(), "other"))
    with pytest.raises(jointnlg.JointNLGError, match=r"seed1\.json was made under other rules"):
        jointnlg.compare(**SMALL, out=copy, jobs=1)
    assert path.read_text() == other


def test_a_users_name_stays_text_everywhere(tmp_path, monkeypatch):
    def like_the_first(*arguments):
        done.append(done[0] if done else real(*arguments))
        return done[0]

    real, done = comparison.run_trial, []
    monkeypatch.setattr(comparison, "run_trial", like_the_first)
    file, out = tmp_path / "=<b>$x_$&.toml", tmp_path / "out"
    file.write_text('kind = "hmm"')
    tiny = {"seeds": 1, "episodes": 0, "test_episodes": 50, "controls": False, "env": ENV}
    results = jointnlg.compare([file], out=out, jobs=1, preset="paper-2012", **tiny)
    page = (out / "report.html").read_text()
    assert "<b>" not in page
    assert "What still differs" in page
    planned = json.loads((out / "comparison.json").read_text())["conditions"]
    assert {each["agent"]["kind"] for each in planned} == {"hsmq"}
    assert "\n'=<b>$x_$&,joint," in (out / "results.csv").read_text()
    assert r"{=$<$b$>$\$x\_\$\& joint}" in (out / "results.tex").read_text()
    assert {claim["verdict"] for claim in results["claims"]} == {"inconclusive"}

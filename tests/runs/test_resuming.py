import errno
import os
import shutil
import subprocess
import sys
import time

import pytest
from learners import TABULAR

import jointnlg
from jointnlg import JointNLGError
from jointnlg.core.storage import claim
from jointnlg.runs import training

PPO = {"kind": "ppo", "envs": 2, "steps": 32, "batch": 32}
pytestmark = pytest.mark.usefixtures("plain_curves")


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def stop_after(monkeypatch):
    """Checkpoints after every round, and fails at a given write to the disk."""
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(training.time, "monotonic", lambda: 0.0)
    fsync = os.fsync

    def arrange(writes, error):
        left = iter(range(writes, -(10**6), -1))

        def failing(file):
            if not next(left):
                raise error
            fsync(file)

        monkeypatch.setattr(os, "fsync", failing)

    return arrange


@pytest.mark.parametrize(
    ("agent", "writes", "error"),
    [
        (None, 5, KeyboardInterrupt()),
        (None, 15, OSError(errno.ENOSPC, "No space left on device")),
        (TABULAR, 5, KeyboardInterrupt()),
        (PPO, 2, KeyboardInterrupt()),
    ],
    ids=["Ctrl-C", "a full disk while the run is written", "HSMQ", "PPO"],
)
def test_resumed_training_ends_with_the_same_files(tmp_path, stop_after, agent, writes, error):
    arguments = {"realiser": "hmm", "agent": agent, "episodes": 12, "seed": 3}
    jointnlg.train(**arguments, out=tmp_path / "whole")
    stop_after(writes, error)
    with pytest.raises((KeyboardInterrupt, JointNLGError)):
        jointnlg.train(**arguments, out=tmp_path / "cut")
    with pytest.raises(JointNLGError, match="--resume"):
        jointnlg.load(tmp_path / "cut")
    with pytest.raises(JointNLGError, match="differs in seed"):
        jointnlg.train(seed=4, out=tmp_path / "cut", resume=True)
    for _ in range(2):
        jointnlg.train(out=tmp_path / "cut", resume=True)
        assert files(tmp_path / "cut") == files(tmp_path / "whole")


def test_a_killed_run_resumes_elsewhere_without_its_corpus(tmp_path):
    (corpus := tmp_path / "corpus.txt").write_text("turn left\ngo forward two steps\n" * 40)
    jointnlg.train("hmm", corpus=corpus, episodes=150, out=tmp_path / "whole")
    flags = "--realiser", "hmm", "--corpus", corpus, "--episodes", "150", "--out", tmp_path / "cut"
    with subprocess.Popen([sys.executable, "-m", "jointnlg", "train", *flags]) as process:
        while process.poll() is None and not (tmp_path / "cut/checkpoint.json").exists():
            time.sleep(0.01)
        process.kill()
    corpus.unlink()
    moved = shutil.move(tmp_path / "cut", tmp_path / "moved")
    assert "config.toml" not in files(moved)
    jointnlg.train(out=moved, resume=True)
    assert files(moved) == files(tmp_path / "whole")


def test_two_processes_cannot_resume_one_run(tmp_path, stop_after):
    jointnlg.train("hmm", episodes=0)
    stop_after(1, KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        jointnlg.train("hmm", episodes=3, out=tmp_path)
    with claim(tmp_path), pytest.raises(JointNLGError, match="another process is writing"):
        jointnlg.train(out=tmp_path, resume=True)
    with pytest.raises(JointNLGError, match="Add --resume"):
        jointnlg.train("hmm", episodes=3, out=tmp_path)


@pytest.mark.parametrize("name", ["config.toml", "progress.csv"])
def test_a_file_that_is_cut_short_is_noticed(tmp_path, name):
    jointnlg.train("hmm", episodes=4, out=tmp_path)
    text = (tmp_path / name).read_text()
    (tmp_path / name).write_text(
        text[: text.rindex("[env.reward]" if "config" in name else "\n4,")]
    )
    with pytest.raises(JointNLGError, match="is damaged"):
        jointnlg.load(tmp_path)


def test_training_imports_no_statistics():
    code = (
        "import sys, jointnlg.cli, jointnlg.runs.training, jointnlg.runs.figures\n"
        "assert 'statsmodels' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)

"""The manual against the product."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from jointnlg.acts.settings import ClassLMSettings, Decoding, NeuralSettings
from jointnlg.agents.hierarchy import hierarchy
from jointnlg.agents.hsmq_settings import HSMQSettings
from jointnlg.agents.ppo import PPOSettings
from jointnlg.dialogue.settings import EnvSettings
from jointnlg.realisers.fitting import BNSettings, HMMSettings, SCLSTMSettings
from jointnlg.speaker.vocabulary import Vocabulary

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
SNIPPETS = [
    code for page in PAGES for code in re.findall(r"```python\n(.*?)```", page.read_text(), re.S)
]


@pytest.mark.parametrize("code", SNIPPETS, ids=range(len(SNIPPETS)))
def test_every_python_example_runs(code, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    assert capsys.readouterr().out


@pytest.mark.parametrize("name", ["README.md", "docs/tutorial.md"])
def test_every_command_runs_on_a_smaller_budget(name, cli, tmp_path, monkeypatch):
    """The README's two commands that install are run by .ci/run."""
    smaller = {
        "train": "--episodes 40",
        "evaluate": "--episodes 10",
        "naturalness": "--episodes 60",
        "compare": "--realisers hmm --seeds 1 --episodes 2 --test-episodes 50 --jobs 1 "
        "--no-controls",
    }
    for folder in ("envs", "examples"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    commands = re.findall(r"^jointnlg (\w+)(.*)", (ROOT / name).read_text(), re.M)
    commands = [each for each in commands if each[0] != "learns"]
    assert len(commands) > 3
    for command, rest in commands:
        flags = *shlex.split(rest, comments=True), *smaller.get(command, "").split()
        assert cli(command, *flags)[0] == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [each.lower().replace(" ", "-").replace("'", "") for each in headings]


def test_every_setting_is_listed_with_its_default():
    page, env = (ROOT / "docs/settings.md").read_text(), EnvSettings()
    for settings in (
        BNSettings(),
        HMMSettings(),
        HSMQSettings(),
        env,
        SCLSTMSettings(),
        PPOSettings(),
        ClassLMSettings(),
        NeuralSettings(),
        Decoding(),
        env.hunt,
        env.world,
        env.follower,
        env.reward,
    ):
        for name, value in settings.model_dump(
            exclude={"kind", "world", "hunt", "follower", "reward", "decoding"}
        ).items():
            shown = "a table" if value and isinstance(value, dict) else f"`{json.dumps(value)}`"
            assert f"| `{name}` | {shown} |" in page


def test_every_subtasks_variables_are_listed(grammar):
    page = (ROOT / "docs/hierarchy.md").read_text()
    for subtask in hierarchy(Vocabulary(grammar.for_hunts), HSMQSettings()):
        assert (
            f"| {subtask.until} | {', '.join(subtask.own)} | {', '.join(subtask.shared)} |" in page
        )

"""The manual against the product."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from learners import TABULAR

import jointnlg
from jointnlg.acts.settings import ClassLMSettings, Decoding, NeuralSettings
from jointnlg.agents.hsmq import HSMQSettings
from jointnlg.agents.ppo import PPOSettings
from jointnlg.agents.settings import agent_settings
from jointnlg.agents.subtasks import subtasks
from jointnlg.dialogue.settings import EnvSettings
from jointnlg.realisers.fitting import BNSettings, HMMSettings, SCLSTMSettings
from jointnlg.speaker.vocabulary import Vocabulary

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
SHELL = re.compile(r"```sh\n(.*?)```", re.S)
SNIPPETS = [
    code for page in PAGES for code in re.findall(r"```python\n(.*?)```", page.read_text(), re.S)
]


# The flags that make each command small. A later flag wins over the page's own.
SMALLER = {
    "train": "--realiser hmm --episodes 10 --test-episodes 2",
    "evaluate": "--episodes 2",
    "naturalness": "--episodes 30",
    "compare": "--realisers hmm --seeds 1 --episodes 2 --test-episodes 50 --jobs 1 --no-controls "
    "--env corner.world",
}


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """The run that the tutorial makes, and that the other pages go on with."""
    jointnlg.train("hmm", episodes=10, out=(out := tmp_path_factory.mktemp("first")))
    return out


@pytest.fixture
def checkout(tmp_path, monkeypatch, plain_curves):
    for folder in ("agents", "envs", "examples", "realisers"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "corner.world").write_text("map:\n>..\n##*")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("code", SNIPPETS, ids=range(len(SNIPPETS)))
def test_every_python_example_runs_on_a_smaller_budget(code, checkout, first, capsys):
    shutil.copytree(first, "first")
    exec(re.sub(r"(?<=\bepisodes=)\d+", lambda n: str(min(int(n[0]), 10)), code), {})
    assert capsys.readouterr().out


@pytest.mark.parametrize(
    "name", ["../README", "tutorial", "usage", "buildings", "worlds", "extending", "data"]
)
def test_every_command_runs_on_a_smaller_budget(name, cli, checkout, first, monkeypatch):
    """.ci/run runs the README's commands that install. Those that need a corpus are left out."""
    monkeypatch.setattr("jointnlg.evaluation.kl.SPLITS", 4)
    text = (ROOT / f"docs/{name}.md").read_text()
    if "--out first" not in text:
        shutil.copytree(first, "first")
    if drawn := re.search(r"Save this as `(.*?)`:\s*```text\n(.*?)```", text, re.S):
        Path(drawn[1]).write_text(drawn[2])
    lines = "".join(SHELL.findall(text)).splitlines()
    lines = [line for line in lines if not re.search("venv|SAIL/|_FOLDER", line)]
    assert len(lines) >= 2
    for line in lines:
        program, command, *flags = shlex.split(line, comments=True)
        if program == "jointnlg":
            assert cli(command, *flags, *SMALLER.get(command, "").split())[0] == 0, line
        else:
            subprocess.run(line, shell=True, check=True)


def test_the_drawn_floors_are_joined(cli, checkout, first):
    _, floors = re.findall(r"```text\n(.*?)```", (ROOT / "docs/worlds.md").read_text(), re.S)
    Path("my.world").write_text(floors)
    _, out, _ = cli("instruct", first, "--world=my.world", "--from=kitchen", "--to=office")
    assert "office" in out.splitlines()[-1]


def test_training_ends_with_a_strangers_dialogue_of_several_turns(cli, checkout):
    """Most followers know the building here, so the first seed's is no stranger."""
    Path("known.toml").write_text("follower.familiar = 0.7")
    flags = "--env=known.toml", "--out=run", *SMALLER["train"].split()
    dialogue, hint = cli("train", *flags)[1].split("\n\n")[-2:]
    assert dialogue.startswith("The follower does not know the building.")
    assert "\n 3. " in dialogue
    again = shlex.split(re.search("jointnlg (demo .*)", hint)[1])
    assert cli(*again)[1].endswith(f"{dialogue}\n")
    assert "The follower knows the building." in jointnlg.load("run").demo(0)


def test_every_module_that_the_architecture_names_exists():
    names = re.findall(r"`(\w+/[\w/.]*)`", (ROOT / "docs/architecture.md").read_text())
    assert len(names) > 20
    assert not [name for name in names if not (ROOT / "jointnlg" / name).exists()]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [
                re.sub("['`]", "", each.lower().replace(" ", "-")) for each in headings
            ]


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
            assert re.search(re.escape(f"| `{name}` | {shown} ") + "[|(]", page), name


def test_every_subtasks_variables_are_listed(grammar):
    page = (ROOT / "docs/hierarchy.md").read_text()
    for subtask in subtasks(Vocabulary(grammar.for_hunts), agent_settings(TABULAR)):
        assert (
            f"| {subtask.until} | {', '.join(subtask.own)} | {', '.join(subtask.shared)} |" in page
        )

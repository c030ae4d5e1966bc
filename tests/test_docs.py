"""The manual against the product."""

import json
import re
import shlex
import shutil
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
    "train": "--episodes 10 --test-episodes 2",
    "evaluate": "--episodes 2",
    "sweep": "--realiser hmm --seeds 1 --episodes 2 --test-episodes 50 --jobs 1 --env corner.world",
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
    "name", ["README.md", "docs/tutorial.md", "docs/usage.md", "docs/buildings.md"]
)
def test_every_command_runs_on_a_smaller_budget(name, cli, checkout, first, monkeypatch):
    """The README's two commands that install are run by .ci/run."""
    monkeypatch.setattr("jointnlg.evaluation.kl.SPLITS", 4)
    text = (ROOT / name).read_text()
    commands = re.findall(r"^jointnlg (\w+)(.*)", "".join(re.findall(SHELL, text)), re.M)
    assert len(commands) >= 2
    if "--out first" not in text:
        shutil.copytree(first, "first")
    for content, file in re.findall(r"^echo '(.*)' > (.*)", text, re.M):
        Path(file).write_text(content)
    for command, rest in commands:
        flags = *shlex.split(rest, comments=True), *SMALLER.get(command, "").split()
        assert cli(command, *flags)[0] == 0


def test_the_drawn_worlds_and_their_directions_work(cli, checkout, first):
    text = (ROOT / "docs/worlds.md").read_text()
    shutil.copytree(first, "first")
    assert cli(*shlex.split(re.search("^jointnlg (instruct.*)", text, re.M)[1]))[0] == 0
    flat, floors = re.findall(r"```text\n(.*?)```", text, re.S)
    for drawing, goal in ((flat, "desk"), (floors, "office")):
        Path("my.world").write_text(drawing)
        _, out, _ = cli("instruct", first, "--world=my.world", "--from=kitchen", "--to", goal)
        assert goal in out.splitlines()[-1]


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

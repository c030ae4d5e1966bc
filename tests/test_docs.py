"""The manual against the product."""

import json
import re
from pathlib import Path

import pytest

from jointnlg.agents.hierarchy import hierarchy
from jointnlg.agents.hsmq_settings import HSMQSettings
from jointnlg.envs.settings import EnvSettings
from jointnlg.realisers.fitting import BNSettings, HMMSettings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SNIPPETS = [
    code for page in PAGES for code in re.findall(r"```python\n(.*?)```", page.read_text(), re.S)
]


@pytest.mark.parametrize("code", SNIPPETS, ids=range(len(SNIPPETS)))
def test_every_python_example_runs(code, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_every_setting_is_listed_with_its_default():
    page, env = (ROOT / "docs/settings.md").read_text(), EnvSettings()
    for settings in (
        BNSettings(),
        HMMSettings(),
        HSMQSettings(),
        env,
        env.world,
        env.follower,
        env.reward,
    ):
        for name, value in settings.model_dump(
            exclude={"kind", "world", "follower", "reward"}
        ).items():
            shown = "a table" if value and isinstance(value, dict) else f"`{json.dumps(value)}`"
            assert f"| `{name}` | {shown} |" in page


def test_every_subtasks_variables_are_listed(space):
    page = (ROOT / "docs/hierarchy.md").read_text()
    for subtask in hierarchy(space):
        assert (
            f"| {subtask.until} | {', '.join(subtask.own)} | {', '.join(subtask.shared)} |" in page
        )

import shutil

import pytest

from jointnlg.comparison.portable import portable, without_folders
from jointnlg.core.rules import BYSTANDERS, PACKAGE, SUFFIXES, deciding_files, digest_of, rules


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(PACKAGE, tmp_path / "jointnlg", ignore=lambda *_: ["__pycache__"])


def digest(package):
    return digest_of(deciding_files(package))


def test_moving_a_package_or_changing_line_ends_keeps_the_rules(copy):
    (copy / "follower").rename(copy / "listener")
    for path in copy.rglob("*.py"):
        text = path.read_bytes().replace(b"from jointnlg.follower", b"from jointnlg.listener")
        path.write_bytes(text.replace(b"\n", b"\r\n"))
    assert digest(copy) == rules()


def test_the_engine_and_its_data_count_and_commands_pages_and_reports_do_not(copy):
    found = [rules()]
    for name in ("cli/*.py", "play.js", "report.py", "engine.py", "grammar.toml", "fitted.json"):
        with next(copy.rglob(name)).open("a") as file:
            file.write("# ")
        found.append(digest(copy))
    assert [found.index(each) for each in found] == [0, 0, 0, 0, 4, 5, 6]


def test_nothing_that_decides_is_passed_over():
    files = [path for path in PACKAGE.rglob("*.*") if "__pycache__" not in path.parts]
    assert {part for path in files for part in path.parts} >= BYSTANDERS
    passed_over = [path.relative_to(PACKAGE) for path in {*files} - {*deciding_files(PACKAGE)}]
    engine = {"language", "corpora", "realisers", "world", "follower", "speaker", "dialogue"}
    assert not {path.parts[0] for path in passed_over} & {*engine, "envs", "agents"}
    others = {path.suffix for path in passed_over if BYSTANDERS.isdisjoint(path.parts)}
    assert others - {*SUFFIXES} == {".jinja", ".typed"}


def test_paths_of_this_machine_are_left_out_and_still_told_apart():
    one, other = (
        portable({"factory": "a:B", "folder": "/home/me", "options": {"files": [f"/{each}/w.pt"]}})
        for each in ("home/me", "srv")
    )
    assert "home" not in str(one)
    assert one["options"]["files"][0].startswith("w.pt ")
    assert one != other
    message = "a:B raised KeyError('1 / 0, a/b') in /home/my work/a.py, line 3."
    assert without_folders(message) == "a:B raised KeyError('1 / 0, a/b') in a.py, line 3."

"""pyproject.toml declares what the source imports, in versions that constraints.txt allows."""

import ast
import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
DISTRIBUTIONS = {"PIL": "pillow", "sklearn": "scikit-learn"}  # whose module has another name


def requirements():
    """Return what users install, which leaves out the extras for tests and development."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    lines = list(project["dependencies"])
    for extra, more in project["optional-dependencies"].items():
        if extra not in ("test", "dev"):
            lines += more
    return [Requirement(line) for line in lines]


def imported_modules():
    for path in (ROOT / "jointnlg").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (each.name.partition(".")[0] for each in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_every_library_that_the_source_imports_is_declared():
    libraries = set(imported_modules()) - sys.stdlib_module_names - {"jointnlg"}
    needed = {canonicalize_name(DISTRIBUTIONS.get(each, each)) for each in libraries}
    assert "numpy" in needed
    assert needed - {canonicalize_name(each.name) for each in requirements()} == set()


def test_every_requirement_has_a_lower_bound_and_a_tested_version_within_it():
    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    pins = (line.split("==") for line in lines if "==" in line)
    tested = {canonicalize_name(name): version for name, version in pins}
    for each in requirements():
        assert ">=" in str(each.specifier), each
        assert tested[canonicalize_name(each.name)] in each.specifier, each

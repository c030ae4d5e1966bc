"""However a run's file is damaged, loading gives a run that works, or our error with its name."""

import json
import os
import shutil
import tomllib
import zipfile
from contextlib import suppress
from pathlib import Path
from random import Random
from unittest.mock import patch

import pytest
import tomli_w

import jointnlg

STORED = Path(__file__).parents[1] / "stored"
ROUNDS = int(os.environ.get("JOINTNLG_DAMAGE_ROUNDS", 2))  # for each file
STRANGERS = (None, True, -1, 0, 0.5, 10**30, "", "odd", [], [[]], ["odd"], {}, {"odd": {}})


def damaged(path, rng):
    """Return the file cut short, or with one value gone or replaced by a stranger."""
    content = path.read_bytes()
    if path.suffix == ".safetensors" and rng.random() < 0.7:
        at = rng.randrange(8 + int.from_bytes(content[:8], "little"))  # in its header
        return content[:at] + bytes([rng.choice(b'019aF",')]) + content[at + 1 :]
    if path.suffix in (".safetensors", ".csv") or rng.random() < 0.1:
        return content[: rng.randrange(len(content))]
    is_toml = path.suffix == ".toml"
    inner = body = tomllib.loads(content.decode()) if is_toml else json.loads(content)
    while True:
        outer, key = inner, rng.choice([*inner] if isinstance(inner, dict) else range(len(inner)))
        inner = outer[key]
        if not (inner and isinstance(inner, dict | list)) or rng.random() < 0.2:
            break
    outer[key] = rng.choice(STRANGERS)
    if rng.random() < 0.3 or (is_toml and outer[key] is None):
        del outer[key]
    return (tomli_w.dumps if is_toml else json.dumps)(body).encode()


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    """Folders of runs and checkpoints, in each of the three formats."""
    folder = tmp_path_factory.mktemp("samples")
    for name in ("version-1", "version-2", "interrupted-1"):
        with zipfile.ZipFile(STORED / f"{name}.zip") as file:
            file.extractall(folder / name)
    return folder


def in_todays_format(samples, name):
    if name != "unfinished":
        jointnlg.load(samples / "version-2" / name).save(samples / "today" / name)
        return
    old = samples / "version-2"
    own = {"corpus": old / "tables.json", "words": old / "words.toml", "episodes": 2}
    with (
        patch("jointnlg.runs.training.write_run", side_effect=KeyboardInterrupt),
        suppress(KeyboardInterrupt),
    ):
        jointnlg.train("hmm", out=samples / "today" / name, **own)


def use(folder):
    """Play a dialogue with a run, or go on with a checkpoint's training until it would be saved."""
    if folder.joinpath("config.toml").exists():
        jointnlg.load(folder).demo()
        return
    with (
        patch("jointnlg.runs.training.write_run", side_effect=KeyboardInterrupt),
        suppress(KeyboardInterrupt),
    ):
        jointnlg.train(out=folder, resume=True)


@pytest.mark.parametrize(
    "sample",
    [
        *(f"{each}/run" for each in ("version-1", "version-2", "today")),
        *(f"{each}/neural" for each in ("version-1", "today")),
        "interrupted-1/hierarchy",
        "version-2/unfinished",
        "today/unfinished",
    ],
)
def test_a_damaged_file_is_named_or_does_no_harm(samples, sample, plain_curves, tmp_path):
    if sample.startswith("today"):
        in_todays_format(samples, Path(sample).name)
    folder = shutil.copytree(samples / sample, tmp_path / "run")
    for path in sorted(folder.glob("[!.]*.*[!g]")):  # all but the picture
        sound = path.read_bytes()
        for number in range(ROUNDS):
            path.write_bytes(damaged(path, Random(f"{sample}/{path.name}/{number}")))
            try:
                use(folder)
            except jointnlg.JointNLGError as error:
                assert path.name in str(error)  # noqa: PT017
            path.write_bytes(sound)

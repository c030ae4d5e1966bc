"""A domain of the RNNLG repository (Wen et al., 2015), with its benchmark's resources."""

import json
import re
from pathlib import Path

from jointnlg.acts.readers import PARTS, ActCorpus, Utterance, act_at
from jointnlg.acts.slot_errors import SlotCheck
from jointnlg.acts.templates import Tokeniser
from jointnlg.errors import CorpusError
from jointnlg.storage import read_text

_REWRITES, _DETECT = Path("utils/nlp/mapping.pair"), Path("resource/detect.pair")
_LEFT_OUT_OF_ERR = ("?select", "suggest")  # by the benchmark's definition; no model reads this
_BANNER = re.compile(r"\A(?:\s*#.*)*")
_STRAY_QUOTE = re.compile(r"(?<==)([^';=]+)'(?=;|\)\Z)")  # closes a value that none opened


def read_rnnlg(folder: Path) -> ActCorpus:
    """The resources are looked for in the folder and in those above it."""
    parts = {part: _rows(folder / f"{part}.json") for part in PARTS}
    folder = folder.resolve()
    rewrites, check = {"'s": "s"}, None
    if path := _above(folder, _REWRITES):
        pairs = (line.partition("\t") for line in read_text(path).splitlines())
        rewrites |= {word.strip(): to.strip() for word, _, to in pairs if to.strip()}
    if path := _above(folder, _DETECT):
        match _json(path):
            case {"general": dict(quoted), "binary": dict(keywords)}:
                check = SlotCheck(list(quoted), keywords, _LEFT_OUT_OF_ERR, strict=True)
            case _:
                raise CorpusError(f"{path} lacks 'general' or 'binary'. Restore it.")
    return ActCorpus(folder.name, parts, Tokeniser(rewrites), check, _LEFT_OUT_OF_ERR)


def _above(folder: Path, name: Path) -> Path | None:
    return next(
        (each / name for each in (folder, *folder.parents) if (each / name).is_file()), None
    )


def _json(path: Path) -> object:
    text = _BANNER.sub(lambda banner: "\n" * banner[0].count("\n"), read_text(path))
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise CorpusError(f"{path} is not valid JSON ({error}). Restore it.") from None


def _rows(path: Path) -> list[Utterance]:
    if not path.is_file():
        raise CorpusError(
            f"{path.parent} has no {path.name}. Give a folder such as data/original/restaurant "
            "of an RNNLG clone, or a table with the columns 'act' and 'text'."
        )
    listed, rows = _json(path), []
    for number, row in enumerate(listed if isinstance(listed, list) else [], 1):
        place = f"{path}, row {number}"
        match row:
            case [str(written), str(text), *rest] if all(isinstance(x, str) for x in rest):
                act = act_at(place, _STRAY_QUOTE.sub(r"\1", written))
                rows.append(Utterance(written, act, text, *rest[:1]))
            case _:
                raise CorpusError(f"{place}: write it as [act, sentence, handcrafted sentence].")
    if not rows:
        raise CorpusError(f"{path} has no list of rows.")
    return rows

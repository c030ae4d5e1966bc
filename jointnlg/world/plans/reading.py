"""Reading a floor plan from a file, a folder or an archive."""

import json
import lzma
import re
import zipfile
import zlib
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Any, Literal

import shapely

from jointnlg.core import limits
from jointnlg.core.errors import WorldError
from jointnlg.core.storage import read_bytes, read_text, stamp
from jointnlg.core.validation import Shape, reporting_damage
from jointnlg.world.plans.assembly import assemble
from jointnlg.world.plans.features import (
    MOST_TAGGED,
    Feature,
    check_size,
    records_in,
    shape_of,
    table,
    tags_of,
)
from jointnlg.world.plans.imdf import LAYERS, imdf_features
from jointnlg.world.plans.model import Plan
from jointnlg.world.plans.osm import read_osm
from jointnlg.world.reading import plan_format

VERSION = 1
_JSON = (".geojson", ".json")
_MOST_FILES = 2_000
_BROKEN_ARCHIVE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)


class _Stored(Shape):
    version: Literal[1]
    name: str
    features: list[tuple[str | None, dict[str, str]]]  # each a shape in well-known binary, and tags


def plan_text(path: Path, form: str) -> str:
    """Read Simple Indoor Tagging or IMDF into one text, which settings and runs can hold."""
    if form == "folder":
        features = _features(_folder(path), path)
    elif form in ("osm", "pbf"):
        features = read_osm(path, is_pbf=form == "pbf")
    elif form == "zip":
        features = _features(_archive(path), path)
    else:
        features = _features({path.name: read_text(path)}, path)
    rows = [(None if shape is None else shape.wkb_hex, tags) for shape, tags in features]
    return json.dumps(stamp("plan", VERSION, {"name": path.resolve().name, "features": rows}))


def plan_from_text(text: str, origin: str) -> Plan:
    """Tidy what ``plan_text`` read. What is untidy goes into the plan's ``problems``."""
    with reporting_damage(origin):
        stored = _Stored.model_validate_json(text)
    shapes = shapely.from_wkb([shape for shape, _ in stored.features], on_invalid="ignore")
    features = list(map(Feature, shapes, (tags for _, tags in stored.features)))
    return assemble(features, stored.name)


def read_plan(path: Path) -> Plan:
    return plan_from_text(plan_text(path, plan_format(path) or "json"), str(path))


def _is_layer(name: str) -> bool:
    path = PurePosixPath(name)
    is_hidden = any(part.startswith((".", "__MACOSX")) for part in path.parts)
    return path.suffix.lower() in _JSON and not is_hidden


def _folder(folder: Path) -> dict[str, str]:
    """Read the folder's GeoJSON files or, if it has none, those of the folders in it."""
    names: list[str] = []
    for pattern in ("*", "*/*", "*/*/*"):
        found = sorted(path.relative_to(folder).as_posix() for path in folder.glob(pattern))
        found = [name for name in found if _is_layer(name) and (folder / name).is_file()]
        if any(name.lower().endswith(".geojson") for name in found):
            names = found
            break
        names = names or found  # A stray .json file does not hide a folder of .geojson files.
    check_size(folder, len(names), _MOST_FILES, "GeoJSON files")
    size = sum((folder / name).stat().st_size for name in names)
    check_size(folder, size, limits.FILE_BYTES, "bytes of GeoJSON")
    return {name: read_text(folder / name) for name in names}


def _archive(path: Path) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(BytesIO(read_bytes(path))) as archive:
            members = [each for each in archive.infolist() if _is_layer(each.filename)]
            check_size(path, len(members), _MOST_FILES, "GeoJSON files")
            size = sum(member.file_size for member in members)
            check_size(path, size, limits.FILE_BYTES, "bytes once it is unpacked")
            # Asking for the declared size keeps a member that lies about it out of memory.
            return {each.filename: archive.open(each).read(each.file_size) for each in members}
    except _BROKEN_ARCHIVE as error:
        raise WorldError(
            f"{path} is not a zip archive that can be read: {error}. Export it again."
        ) from None


def _features(texts: dict[str, str] | dict[str, bytes], path: Path) -> list[Feature]:
    files: dict[str, list[dict[str, Any]]] = {}
    stems = {name: PurePosixPath(name).stem.lower().removesuffix("s") for name in sorted(texts)}
    is_imdf = {"unit", "level"} <= {*stems.values()}  # whose other layers need not even be sound
    for name in (name for name, stem in stems.items() if stem in LAYERS or not is_imdf):
        records = records_in(texts[name], path if name == path.name else path / name)
        if records is not None:
            files[name] = records
    if not files:
        raise WorldError(
            f"{path} is not a floor plan: it holds no GeoJSON features. Give GeoJSON or "
            "OpenStreetMap data with Simple Indoor Tagging, or an IMDF archive."
        )
    # Shapes are slow to read, so a town is refused before that.
    tagged = sum(bool(record.get("properties")) for records in files.values() for record in records)
    check_size(path, tagged, MOST_TAGGED, "features with tags")
    layers: dict[str, list[dict[str, Any]]] = {}
    for name, records in files.items():
        for record in records:
            layer = record.get("feature_type") or stems[name]
            if layer in LAYERS:
                layers.setdefault(layer, []).append(record)
    if any("category" in table(unit.get("properties")) for unit in layers.get("unit", [])):
        return list(imdf_features(layers, path))
    return [
        feature
        for name, records in files.items()
        for feature in _tagged(records, name if len(files) > 1 else "")
    ]


def _tagged(records: list[dict[str, Any]], file_name: str) -> list[Feature]:
    """Read one file's features. If none has a level, the number that ends its name is theirs."""
    tagged = [(record, tags_of(table(record.get("properties")))) for record in records]
    number = re.search(r"(?:(?<![^\W_])-)?\d+(?=\.\w+$)", file_name)
    has_levels = any("level" in tags or "level_name" in tags for _, tags in tagged)
    level = {"level": number[0]} if number and not has_levels else {}
    return [Feature(shape_of(record), tags | level) for record, tags in tagged if tags]

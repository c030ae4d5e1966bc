"""The follower on the routes that people typed for a map."""

import os
from pathlib import Path

from jointnlg.corpora.sail import read_examples
from jointnlg.envs.following import Following, follow_all
from jointnlg.envs.maps.reading import read_plan
from jointnlg.envs.world import cell_at
from jointnlg.errors import CorpusError
from jointnlg.language.parsing import Parser
from jointnlg.language.space import builtin_space
from jointnlg.storage import read_text


def follow(world: str | os.PathLike[str], routes: str | os.PathLike[str]) -> Following:
    """Execute the examples in SAIL's XML that are for this map, without random reactions."""
    plan, every = read_plan(read_text(Path(world)), str(world)), read_examples(Path(routes))
    name = plan.name or Path(world).stem
    examples = [each for each in every if each.map.lower() in ("", name.lower())]
    if not examples:
        others = ", ".join(sorted({each.map for each in every})) or "none"
        raise CorpusError(f"{routes} has no example for the map {name!r}. Its maps: {others}.")
    for each in examples:
        if cell_at(*each.start[:2]) not in plan.world.area_of:
            raise CorpusError(f"{routes}, example {each.id}: {world} has no cell {each.start[:2]}.")
    return follow_all(plan.world, Parser(builtin_space(), *plan.world.names()), examples)

"""The Gymnasium spec of a run's environment, from which ``gymnasium.make`` makes it again."""

from dataclasses import replace

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec

from jointnlg.core.storage import Json
from jointnlg.corpora.tables import BUILTIN, builtin_tables
from jointnlg.dialogue.settings import HUNT
from jointnlg.language.grammar import builtin_grammar
from jointnlg.runs.record import RunParts


def spec_of(parts: RunParts) -> EnvSpec:
    """Return the spec. It is plain data, which libraries can store, if settings say it all.

    They do not for a run with a corpus, words or plug-ins of its own. Its spec has its models.
    """
    settings, checksum = parts.settings, parts.tables.checksum
    corpus = next((name for name in BUILTIN if builtin_tables(name).checksum == checksum), None)
    has_own_words = parts.realiser.grammar.checksum != builtin_grammar().checksum
    arguments: Json = {"simulation": parts.env.simulation}
    if corpus and not has_own_words and settings.plugins().keys() <= {"agent"}:
        plain = settings.model_dump(mode="json", include={"realiser", "env"})
        arguments = {"realiser": plain["realiser"], "settings": plain["env"], "corpus": corpus}
    game = "TreasureHunt" if settings.env.kind == HUNT else "Navigate"
    return replace(gym.spec(f"jointnlg/{game}-v1"), kwargs=arguments)

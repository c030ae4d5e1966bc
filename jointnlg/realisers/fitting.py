"""The built-in realisers by name, and fitting one on a corpus."""

from functools import lru_cache

from jointnlg.corpora.tables import Tables
from jointnlg.errors import CorpusError
from jointnlg.language.space import Space
from jointnlg.realisers.bn import BNSettings
from jointnlg.realisers.hmm import HMMSettings
from jointnlg.realisers.protocol import Fitted
from jointnlg.realisers.sample import observed
from jointnlg.realisers.sclstm.navigation import SCLSTMSettings
from jointnlg.settings import Source, resolve

RealiserSettings = BNSettings | HMMSettings | SCLSTMSettings
_KINDS: dict[str, type[RealiserSettings]] = {
    "bn": BNSettings,
    "hmm": HMMSettings,
    "sclstm": SCLSTMSettings,
}


def realiser_settings(source: Source | RealiserSettings) -> RealiserSettings:
    return resolve(source, _KINDS, "realiser")


def fit_realiser(settings: RealiserSettings, tables: Tables, space: Space) -> Fitted:
    """A realiser fitted on the corpus's fitting speakers."""
    return _fit(type(settings), settings.model_dump_json(), tables, space)


@lru_cache(maxsize=8)
def _fit(kind: type[RealiserSettings], settings: str, tables: Tables, space: Space) -> Fitted:
    sample = observed(tables.pooled(tables.fitting), space)
    if lacking := [name for name, weights in sample.items() if not weights]:
        raise CorpusError(
            f"the corpus's fitting speakers ({len(tables.fitting)} of {len(tables.speakers)}) "
            f"give no instruction of the type {', '.join(lacking)}. Give more dialogues."
        )
    return kind.model_validate_json(settings).fit(sample, space)

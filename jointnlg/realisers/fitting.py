"""The realisers by name, and fitting one on a corpus."""

from jointnlg.cache import cached
from jointnlg.corpora.tables import Tables
from jointnlg.errors import CorpusError
from jointnlg.language.grammar import Grammar
from jointnlg.realisers.bn import BNSettings
from jointnlg.realisers.custom import CustomSettings
from jointnlg.realisers.hmm import HMMSettings
from jointnlg.realisers.protocol import Fitted
from jointnlg.realisers.sample import labelled, observed, with_assumed
from jointnlg.realisers.sclstm.navigation import SCLSTMSettings
from jointnlg.settings import reporting_extremes, resolve
from jointnlg.storage import Stored

RealiserSettings = BNSettings | HMMSettings | SCLSTMSettings | CustomSettings
_KINDS: dict[str, type[RealiserSettings]] = {
    "bn": BNSettings,
    "hmm": HMMSettings,
    "sclstm": SCLSTMSettings,
    "custom": CustomSettings,
}
_LIBRARIES = {"bn": "pgmpy", "hmm": "hmmlearn", "sclstm": "torch"}


def realiser_settings(source: object) -> RealiserSettings:
    return resolve(source, _KINDS, "realiser")


def fit_realiser(settings: RealiserSettings, tables: Tables, grammar: Grammar) -> Fitted:
    """Fit a realiser on the corpus's fitting speakers. A built-in realiser's fit is cached."""
    counts = tables.fitting_counts()
    sample, labels = observed(counts, grammar), labelled(counts, grammar)
    if lacking := [
        name for name, weights in with_assumed(sample, grammar, 0).items() if not weights
    ]:
        raise CorpusError(
            f"the corpus's fitting speakers ({len(tables.fitting)} of {len(tables.speakers)}) "
            f"give no instruction of the type {', '.join(lacking)}. Give more dialogues."
        )
    if isinstance(settings, CustomSettings):
        return settings.fit(sample, grammar, labels)
    data = [sorted(counts.wordings.items()), sorted(counts.needs.items())]
    with reporting_extremes(settings):
        stored = cached(
            [settings.model_dump(mode="json"), data, grammar.checksum],
            ["numpy", _LIBRARIES[settings.kind]],
            lambda: settings.fit(sample, grammar, labels).stored(),
        )
    return settings.restore(stored, grammar)


def restore_realiser(
    settings: RealiserSettings, stored: Stored, tables: Tables, grammar: Grammar
) -> Fitted:
    """Restore a stored realiser. A user's own is not stored, so it is made and fitted again."""
    if isinstance(settings, CustomSettings):
        return fit_realiser(settings, tables, grammar)
    return settings.restore(stored, grammar)

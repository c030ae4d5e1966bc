"""The realisers by name, and fitting one on a corpus."""

import os
from pathlib import Path

from jointnlg.core.cache import cached
from jointnlg.core.errors import CorpusError
from jointnlg.core.settings import reporting_extremes, resolve
from jointnlg.core.storage import Stored
from jointnlg.corpora.tables import Tables
from jointnlg.language.grammar import Grammar
from jointnlg.realisers.bn import BNSettings
from jointnlg.realisers.custom import CustomSettings
from jointnlg.realisers.hmm import HMMSettings
from jointnlg.realisers.lm.settings import LMSettings
from jointnlg.realisers.protocol import Fitted
from jointnlg.realisers.sample import labelled, observed, with_assumed
from jointnlg.realisers.sclstm.navigation import SCLSTMSettings

RealiserSettings = BNSettings | HMMSettings | SCLSTMSettings | LMSettings | CustomSettings
_KINDS: dict[str, type[RealiserSettings]] = {
    "bn": BNSettings,
    "hmm": HMMSettings,
    "sclstm": SCLSTMSettings,
    "lm": LMSettings,
    "custom": CustomSettings,
}
_LIBRARIES = {"bn": "pgmpy", "hmm": "hmmlearn", "sclstm": "torch"}


def realiser_settings(source: object) -> RealiserSettings:
    """Read a realiser's settings. ``lm=NAME`` stands for the language model of that name."""
    if isinstance(source, str) and source.startswith("lm="):
        source = {"kind": "lm", "model": source.removeprefix("lm=")}
    settings = resolve(source, _KINDS, "realiser")
    if isinstance(settings, LMSettings):
        in_file = isinstance(source, str | os.PathLike) and source != "lm"
        return settings.located(Path(str(source)).parent if in_file else Path())
    return settings


def fit_realiser(settings: RealiserSettings, tables: Tables, grammar: Grammar) -> Fitted:
    """Fit a realiser on the corpus's fitting speakers. A built-in realiser's fit is cached."""
    if isinstance(settings, LMSettings):
        inputs = [settings.model_dump(exclude={"device"}), settings.files(), grammar.checksum]
        scored = cached(inputs, ["torch", "transformers"], lambda: settings.score(grammar))
        return settings.restore(scored, grammar)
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

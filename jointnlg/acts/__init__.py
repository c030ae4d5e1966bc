"""Generation from dialogue acts: the SC-LSTM of Wen et al. (2015), baselines and benchmark."""

from jointnlg.acts.model import Model, load, train
from jointnlg.acts.scoring import Scores, score

__all__ = ["Model", "Scores", "load", "score", "train"]

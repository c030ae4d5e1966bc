"""Sentences from dialogue acts: the SC-LSTM of Wen et al. (2015), its baselines and benchmark."""

from jointnlg.acts.model import Model, load
from jointnlg.acts.scoring import Scores, score
from jointnlg.acts.training import train

__all__ = ["Model", "Scores", "load", "score", "train"]

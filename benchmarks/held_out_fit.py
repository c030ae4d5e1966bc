"""How well the follower and the realisers predict unseen speakers, and how much data they need."""

import json
import time
from random import Random
from statistics import fmean

from likelihoods import log_likelihood, log_loss
from printing import print_table

from jointnlg.comparison.report_tables import figure
from jointnlg.corpora.tables import builtin_tables
from jointnlg.evaluation.statistics import estimate
from jointnlg.follower.reactions import FEATURE_NAMES, fit_reactions
from jointnlg.follower.simulated import FollowerSettings
from jointnlg.language.grammar import builtin_grammar
from jointnlg.realisers.bn import BNSettings
from jointnlg.realisers.hmm import HMMSettings
from jointnlg.realisers.sample import observed

DRAWS = 20
TABLES, SPACE = builtin_tables("scout"), builtin_grammar()
UNSEEN = TABLES.pooled(TABLES.held_out)
MODELS = {
    "HMM": HMMSettings(),
    "HMM before Baum-Welch": HMMSettings(iterations=0),
    "BN": BNSettings(),
    "BN without need": BNSettings(parents=("previous", "given")),
}


def follower() -> None:
    rows = []
    for features in (FollowerSettings().features, FEATURE_NAMES):
        model, prior = log_loss(fit_reactions(TABLES, tuple(SPACE.types), features), UNSEEN)
        rows.append(
            (", ".join(features), f"{model:.3f}", f"{prior:.3f}", f"{1 - model / prior:.1%}")
        )
    title = f"Log loss in nats, on {UNSEEN.reactions.total()} reactions"
    print_table(title, ("Features", "Naive Bayes", "Class prior", "Lower by"), rows)


def realisers() -> None:
    test, rng, rows = observed(UNSEEN, SPACE), Random(0), []
    everyone = observed(TABLES.pooled(TABLES.fitting), SPACE)
    full = [each.fit(everyone, SPACE) for each in MODELS.values()]  # so that no import is timed
    for share in (0.05, 0.1, 0.25, 1):
        count, samples = round(share * len(TABLES.fitting)), []
        while len(samples) < (DRAWS if share < 1 else 1):
            sample = observed(TABLES.pooled(rng.sample(TABLES.fitting, count)), SPACE)
            if all(sample.values()):  # fitting needs an instruction of every type
                samples.append(sample)
        bits, seconds = {}, {}
        for name, settings in MODELS.items():
            start = time.perf_counter()
            fitted = [settings.fit(sample, SPACE) for sample in samples]
            seconds[name] = (time.perf_counter() - start) / len(samples)
            bits[name] = [log_likelihood(each, test) for each in fitted]
        gap = estimate([one - other for one, other in zip(bits["HMM"], bits["BN"], strict=True)])
        rows.append(
            (
                f"{share:.0%} ({count})",
                *(f"{fmean(each):.2f}" for each in bits.values()),
                figure(*gap, 2, "+"),
                f"{seconds['HMM']:.2f}, {seconds['BN']:.2f}",
            )
        )
    header = ("Speakers", *MODELS, "HMM less BN", "Seconds to fit: HMM, BN")
    print_table(f"Bits per held-out instruction, over {DRAWS} draws of speakers", header, rows)
    sizes = [
        (n, m.parameters, len(json.dumps(m.types)) // 1000)
        for n, m in zip(MODELS, full, strict=True)
    ]
    print_table("Size, which does not depend on the data", ("Model", "Probabilities", "kB"), sizes)


if __name__ == "__main__":
    follower()
    realisers()

"""A logistic regression that learns one page at a time and follows a drifting target.

It is an extended Kalman filter: the weights have a Gaussian belief, each observation moves them
by one Newton step, and a little uncertainty is added back, since what pays changes as a crawl
goes on. The belief's spread also says which choices are worth exploring.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import log

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_LONGEST_STEP = 2.0
"""In log-odds. A Newton step from a badly wrong guess overshoots."""


def logit(share: float) -> float:
    share = min(max(share, 1e-4), 0.99)
    return log(share / (1 - share))


class OnlineLogistic:
    def __init__(self, priors: Sequence[tuple[float, float]], drift: float) -> None:
        """`priors` gives each weight's mean and deviation; `drift` is a share of that variance."""
        self._weights, deviations = np.array(priors, dtype=float).T
        self._covariance = np.diag(deviations**2)
        self._drift = drift * self._covariance

    def chance(self, rows: Floats, optimism: float = 0.0) -> Floats:
        """The probability for each row of features, raised by `optimism` deviations."""
        log_odds = rows @ self._weights
        if optimism:
            log_odds += optimism * np.sqrt(((rows @ self._covariance) * rows).sum(axis=-1))
        return np.asarray(1 / (1 + np.exp(-np.clip(log_odds, -30, 30))))

    def learn(self, row: Floats, share: float, trials: float = 1.0) -> None:
        """Take in that `share` of so many independent trials succeeded."""
        chance = float(self.chance(row))
        direction = self._covariance @ row
        spread = float(row @ direction)
        curvature = trials * chance * (1 - chance)
        step = trials * (share - chance) / (1 + curvature * spread)
        self._weights += direction * np.clip(step, -_LONGEST_STEP / spread, _LONGEST_STEP / spread)
        shrink = curvature / (1 + curvature * spread)
        self._covariance += self._drift - shrink * np.outer(direction, direction)

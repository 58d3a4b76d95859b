"""How likely a candidate is to be a search, by logistic regression over its features.

`benchmarks/form_classifier.py` fits the weights with scikit-learn, on the forms labelled by the
Formasaurus project (MIT licence). Applying them is a sum, which needs no import at crawl time.
"""

from __future__ import annotations

import json
import math
from collections.abc import Mapping, Set
from dataclasses import dataclass
from functools import cache
from importlib.resources import files


@dataclass(frozen=True, slots=True)
class Classifier:
    bias: float
    weights: Mapping[str, float]

    def probability(self, features: Set[str]) -> float:
        evidence = self.bias + math.fsum(self.weights.get(feature, 0.0) for feature in features)
        return (1 + math.tanh(evidence / 2)) / 2


@cache
def shipped_classifier() -> Classifier:
    model = json.loads(files(__package__).joinpath("classifier.json").read_text("utf-8"))
    return Classifier(model["bias"], model["weights"])

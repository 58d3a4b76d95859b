"""Measure the form classifier beside Formasaurus, or train the weights that ship.

pip install formasaurus
python -m benchmarks.form_classifier            # 10-fold cross-validation, grouped by site
python -m benchmarks.form_classifier --train    # rewrite hwcrawl/forms/classifier.json
"""

import argparse
import json
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_fscore_support
from sklearn.model_selection import GroupKFold

import hwcrawl.forms
from benchmarks.form_corpus import Example, examples
from hwcrawl.forms.candidates import candidates_of
from hwcrawl.forms.classifier import Classifier
from hwcrawl.forms.features import features_of
from hwcrawl.forms.hazards import Objection, find_hazard
from hwcrawl.forms.verdict import judge
from hwcrawl.languages import words_of

HARMFUL = (
    "login",
    "registration",
    "password/login recovery",
    "contact/comment",
    "order/add to cart",
    "join mailing list",
)
# Each form is also shown without its styling, and then without its wording, as old sites are plain.
STYLING = ("form", "around", "markup", "button-markup")
LEFT_OUT = ((), STYLING, (*STYLING, "action", "prompt", "text", "hidden"))
FEWEST_SITES = 4
# A larger value is penalised less: shapes and word lists carry over to new sites, letters less so.
SCALES = {"is": 1.0, "~": 0.15}
WORD_SCALE = 0.3


def train(training: Sequence[Example]) -> Classifier:
    """Fit on the forms that the hard rules let through, since only those reach the model."""
    firsts = [(example, candidates_of(example.form)[0]) for example in training]
    passed = [(example, candidate) for example, candidate in firsts if not find_hazard(candidate)]
    rows = [(e, features_of(candidate, zones)) for e, candidate in passed for zones in LEFT_OUT]
    sites = Counter(feature for feature, _ in {(f, e.site) for e, row in rows for f in row})
    scales = {
        feature: SCALES.get(feature.partition(":")[0], WORD_SCALE)
        for feature, count in sites.items()
        if count >= FEWEST_SITES
    }
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform({f: scales[f] for f in row if f in scales} for _, row in rows)
    model = LogisticRegression(C=1, max_iter=1000).fit(
        matrix, [e.label == "search" for e, _ in rows]
    )
    fitted = zip(vectorizer.feature_names_, model.coef_[0], strict=True)
    weights = {feature: round(float(weight) * scales[feature], 3) for feature, weight in fitted}
    bias = round(float(model.intercept_[0]), 3)
    return Classifier(bias, {f: weight for f, weight in weights.items() if abs(weight) >= 0.005})


def is_search(example: Example, classifier: Classifier) -> bool:
    """The classifier: the hard rules and the model."""
    return any(
        not find_hazard(candidate) and classifier.probability(features_of(candidate)) >= 0.5
        for candidate in candidates_of(example.form)
    )


def is_submitted(example: Example, classifier: Classifier) -> bool:
    """A crawl's whole decision, which also asks whether the form can be sent and has a filter."""
    verdicts = (judge(candidate, classifier) for candidate in candidates_of(example.form))
    return any(not isinstance(verdict, Objection) for verdict in verdicts)


def cross_validate(corpus: list[Example]) -> None:
    from formasaurus.formtype_model import get_model

    answers: dict[str, list[tuple[str, bool]]] = {}
    seconds: Counter[str] = Counter()

    def run(name: str, test: list[Example], predict: Callable[[Example], bool]) -> None:
        start = time.process_time()
        answers.setdefault(name, []).extend([(e.label, predict(e)) for e in test])
        seconds[name] += time.process_time() - start

    def run_fold(training: list[Example], test: list[Example]) -> None:
        ours = train(training)
        theirs = get_model().fit([e.annotation.form for e in training], [e.label for e in training])
        run("Formasaurus", test, lambda e: theirs.predict([e.annotation.form])[0] == "search")
        start = time.process_time()
        theirs.predict([e.annotation.form for e in test])
        seconds["batches"] += time.process_time() - start
        words_of.cache_clear()
        run("hwcrawl classifier", test, lambda e: is_search(e, ours))
        words_of.cache_clear()
        run("hwcrawl submits", test, lambda e: is_submitted(e, ours))

    for training, test in GroupKFold(10).split(corpus, groups=[e.site for e in corpus]):
        run_fold([corpus[i] for i in training], [corpus[i] for i in test])
    print(f"{len(corpus)} forms: {dict(Counter(e.label for e in corpus))}")
    print(f"{'':20}precision  recall     F1  forms/s  harmful forms taken for searches")
    for name, pairs in answers.items():
        truth, said = [label == "search" for label, _ in pairs], [answer for _, answer in pairs]
        precision, recall, f1, _ = precision_recall_fscore_support(truth, said, average="binary")
        harmful = Counter(label for label, answer in pairs if answer and label in HARMFUL)
        speed = len(pairs) / seconds[name]
        print(f"{name:20}{precision:9.3f}{recall:8.3f}{f1:7.3f}{speed:9.0f}  {dict(harmful) or 0}")
    print(
        f"Formasaurus, given a whole fold at once: {len(corpus) / seconds['batches']:.0f} forms/s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", action="store_true", help="rewrite the shipped weights")
    arguments = parser.parse_args()
    corpus = list(examples())
    if not arguments.train:
        cross_validate(corpus)
        return
    classifier = train(corpus)
    model = {
        "trained on": "the forms labelled by the Formasaurus project (MIT licence)",
        "bias": classifier.bias,
        "weights": classifier.weights,
    }
    path = Path(hwcrawl.forms.__file__).with_name("classifier.json")
    path.write_text(json.dumps(model, ensure_ascii=False, indent=0) + "\n", "utf-8")


if __name__ == "__main__":
    main()

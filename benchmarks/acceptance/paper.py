"""The five features and four classifiers of the querying-capability paper (4.2.4 and 5.1).

The paper gives examples of its result and error patterns and no list, so both features use the
product's own word lists, in every language. Its yes-or-no similarity to the form's page is given
as the number itself, so that each classifier finds its own threshold.
"""

import re
from collections.abc import Iterator

from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from benchmarks.acceptance.sites import Site
from hwcrawl.results import totals, words
from hwcrawl.results.page import Page

CLASSIFIERS = {
    "decision tree": DecisionTreeClassifier(
        criterion="entropy", min_samples_leaf=2, random_state=0
    ),
    "nearest neighbours": make_pipeline(StandardScaler(), KNeighborsClassifier()),
    "naive Bayes": GaussianNB(),
    "SVM": make_pipeline(StandardScaler(), SVC()),
}


def features(site: Site) -> Iterator[list[float]]:
    form = set(Page(site.probes[0].response).lines())
    smallest = min(len(sample.response.body) for sample, _ in site.pages)
    for sample, _ in site.pages:
        lines = Page(sample.response).lines()
        yield [
            longest_sequence(lines),
            len(sample.response.body) / smallest,
            any(m.score(0) for m in totals.mentions(lines)) or any(map(words.says_no_match, lines)),
            any(words.REFUSAL.search(line.lower()) for line in lines if line not in form),
            len(form.intersection(lines)) / len(form.union(lines)),
        ]


def longest_sequence(lines: list[str]) -> int:
    """The longest run of order numbers, such as 1, 2, 3, with any text between them."""
    ending_at: dict[int, int] = {}
    for number in map(int, re.findall(r"\b\d{1,4}\b", " ".join(lines))):
        ending_at[number] = max(ending_at.get(number, 0), ending_at.get(number - 1, 0) + 1)
    return max(ending_at.values(), default=0)

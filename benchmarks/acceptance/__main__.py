"""python -m benchmarks.acceptance [--app NAME=ORIGIN ...]

Needs Django, WTForms, and PHP with Symfony's validator, translation and config components.
The paper's classifiers are scored by 10-fold cross-validation, grouped by site. The reader has no
training: it sees four probe pages of each site, and is scored on that site's other pages.
"""

import argparse
from collections import Counter
from collections.abc import Iterator

import numpy as np
from sklearn.model_selection import GroupKFold, cross_val_predict

from benchmarks.acceptance.paper import CLASSIFIERS, features
from benchmarks.acceptance.sites import APPLICATIONS, Site, application_site, library_sites
from hwcrawl.query import Acceptance
from hwcrawl.results import Layout, Sample, learn_layout, learn_messages

LANGUAGES = "en de fr es pt it nl pl ru tr ja fi hu el ar sv uk he"


def _learn(samples: list[Sample]) -> Layout:
    layout = learn_layout(samples)
    return layout if layout and layout.confirmed else learn_messages(samples)


def ours(site: Site, probes: int) -> Iterator[bool]:
    seen = site.probes[:probes]
    layout = _learn(seen)
    for sample, _ in site.pages:
        reading = layout.read(sample.response, sample.typed, 0)
        if not reading.fits:  # as a crawl does
            layout = _learn([*seen, sample])
            reading = layout.read(sample.response, sample.typed, 0)
        yield reading.acceptance is Acceptance.ACCEPTED


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--app", action="append", default=[], help=", ".join(APPLICATIONS))
    parser.add_argument("--languages", default=LANGUAGES)
    parser.add_argument("--styles", type=int, default=3, help="sites for each library and language")
    parser.add_argument("--seed", type=int, default=2, help="0 and 1 were used in development")
    args = parser.parse_args()
    sites = list(library_sites(args.languages.split(), args.styles, args.seed))
    sites += [application_site(*app.split("=", 1)) for app in args.app]

    names = np.array([site.name for site in sites for _ in site.pages])
    groups = [index for index, site in enumerate(sites) for _ in site.pages]
    truth = np.array([accepted for site in sites for _, accepted in site.pages])
    table = np.array([row for site in sites for row in features(site)])
    guesses = {
        name: cross_val_predict(model, table, truth, groups=groups, cv=GroupKFold(10))
        for name, model in CLASSIFIERS.items()
    }
    for name, probes in (("hwcrawl, 2 probes", 2), ("hwcrawl, 4 probes", 4)):
        guesses[name] = np.array([guess for site in sites for guess in ours(site, probes)])

    real = np.isin(names, list(APPLICATIONS))
    print(f"{len(sites)} sites, {len(truth)} pages, {(~truth).sum()} rejected")
    for name, guess in guesses.items():
        right = guess == truth
        print(f"{name:20}{right.mean():8.2%}   applications {right[real].sum()}/{real.sum()}")
    for name in list(guesses)[-2:]:
        print(f"Errors of {name}:", dict(Counter(names[guesses[name] != truth].tolist())))


if __name__ == "__main__":
    main()

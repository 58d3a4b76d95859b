"""QProber's accuracy with probes learned from 20 Newsgroups.

Probes are learned from the training posts. Each database mixes held-out posts from one to three
random categories, behind SQLite FTS5; a noisy one adds up to 30% more posts from anywhere. Its true
categories are those that the posts' own groups give under the same thresholds. F1 compares the two
sets of categories, each expanded with all of their subcategories, and is averaged over databases.
"""

import argparse
import random
from collections import Counter
from statistics import fmean

from benchmarks.corpora import Post, posts
from hwcrawl.sandbox.database import run
from hwcrawl.sandbox.engine import BOX, Engine, EngineOptions
from hwcrawl.strategies.planner import Stepwise
from hwcrawl.topics.classify import CategoryScore, Thresholds, classify
from hwcrawl.topics.hierarchy import ROOT, Category
from hwcrawl.topics.learn import learn
from hwcrawl.topics.probing import KeywordProber

GROUPS = {
    "Computers": "comp.graphics comp.os.ms-windows.misc comp.sys.ibm.pc.hardware "
    "comp.sys.mac.hardware comp.windows.x",
    "Recreation": "rec.autos rec.motorcycles rec.sport.baseball rec.sport.hockey",
    "Science": "sci.crypt sci.electronics sci.med sci.space",
    "Politics": "talk.politics.guns talk.politics.mideast talk.politics.misc",
    "Religion": "alt.atheism soc.religion.christian talk.religion.misc",
}
THRESHOLDS = (Thresholds(0.6, 10), Thresholds(0.4, 10), Thresholds(0.6, 100))


def leaves(category: Category) -> set[str]:
    return {each.name for each in category.walk() if not each.children}


def mix(root: Category, held_out: list[Post], noise: float, chance: random.Random) -> list[Post]:
    chosen = set()
    for category in chance.sample(list(root.walk())[1:], chance.choice([1, 1, 2, 3])):
        groups = leaves(category)
        own = [post for post in held_out if post.group in groups]
        chosen.update(chance.sample(own, min(len(own), chance.randint(100, 800))))
    chosen.update(chance.sample(held_out, round(len(chosen) * chance.uniform(0, noise))))
    return sorted(chosen)


def true_categories(category: Category, sizes: Counter[str], least: Thresholds) -> list[Category]:
    found = []
    for child in category.children:
        size = sum(sizes[group] for group in leaves(child))
        if size >= least.coverage and size / sizes.total() >= least.specificity:
            found += true_categories(child, sizes, least)
    return found or [category]


def f1(found: list[Category], true: list[Category]) -> float:
    a, b = ({each.name for top in tops for each in top.walk()} for tops in (found, true))
    return 2 * len(a & b) / (len(a) + len(b))


def score(root: Category, engine: Engine, sizes: Counter[str], least: Thresholds) -> tuple:
    top = CategoryScore(root, ROOT)
    steps = classify(top, KeywordProber(engine.interface[BOX]).send, least)
    probes = run(Stepwise(steps), engine).asks
    found = [node.category for node in top.walk() if node.path in top.categories()]
    return f1(found, true_categories(root, sizes, least)), probes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--databases", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    training = [post for post in posts() if not post.held_out]
    root = learn(
        {
            name: {g: [post.text for post in training if post.group == g] for g in groups.split()}
            for name, groups in GROUPS.items()
        }
    )
    held_out = [post for post in posts() if post.held_out and post.group in leaves(root)]
    print("| Databases | tes | tec | F1 | Probes, mean | Probes, most |")
    for kind, noise in ("clean", 0.0), ("noisy", 0.3):
        chance, results = random.Random(options.seed), {least: [] for least in THRESHOLDS}
        for _ in range(options.databases):
            database = mix(root, held_out, noise, chance)
            engine = Engine([post.text for post in database], EngineOptions(ranked=False))
            sizes = Counter(post.group for post in database)
            for least, scores in results.items():
                scores.append(score(root, engine, sizes, least))
        for least, scores in results.items():
            f1s, probes = zip(*scores, strict=True)
            figures = f"{fmean(f1s):.3f} | {fmean(probes):.0f} | {max(probes)}"
            print(f"| {kind} | {least.specificity} | {least.coverage} | {figures} |", flush=True)


if __name__ == "__main__":
    main()

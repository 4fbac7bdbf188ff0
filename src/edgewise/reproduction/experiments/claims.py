"""Every quantitative claim of the two papers, set against a run."""

from collections.abc import Iterable, Iterator, Mapping

import pandas as pd

from edgewise.evaluation.statistics import Estimate, corrected_estimate
from edgewise.reproduction.experiments.published import CALTECH_ACCURACY, CBCL_ERRORS, NAMES
from edgewise.reproduction.experiments.verdicts import (
    Claim,
    count,
    gain,
    level,
    no_difference,
    significant_gain,
)

ABOUT = 0.05


def hoc_claims(rows: pd.DataFrame, sizes: Mapping[str, int]) -> Iterator[Claim]:
    """`rows` are from `categorization.evaluate_split`; `sizes` are the descriptors' lengths."""
    accuracy = rows.pivot(
        index=["train_per_class", "split"], columns=["descriptor", "kernel"], values="accuracy"
    )
    ratios = rows.groupby("train_per_class")["test_to_train"].mean()
    chi2 = accuracy.xs("rbf-chi2", axis=1, level="kernel")
    most = ratios.index.max()

    def at(size: int, values: pd.Series) -> Estimate:
        return corrected_estimate(values.loc[size], ratios[size])

    for name, theirs in CALTECH_ACCURACY.items():
        text = f"{NAMES[name]} accuracy, RBF-χ², {most} a class"
        yield level(text, theirs, at(most, chi2[name]), higher_is_better=True)
    pairs = [("hoc", "hog", 4), ("hoc+hog", "hoc", 7), ("hoc+hog", "hog", 10)]
    for better, worse, points in pairs:
        text = f"{NAMES[better]} gains over {NAMES[worse]}, {most} a class"
        yield gain(text, points, points, at(most, chi2[better] - chi2[worse]))
    for worse, least, highest in [("hoc", 6, 8), ("hog", 10, 12)]:
        for size in ratios.index[:-1]:
            text = f"HoC+HOG gains over {NAMES[worse]}, {size} a class"
            yield gain(text, least, highest, at(size, chi2["hoc+hog"] - chi2[worse]))
    for size in ratios.index:
        yield significant_gain(
            f"HoC beats HOG, {size} a class", at(size, chi2["hoc"] - chi2["hog"])
        )
    for name in CALTECH_ACCURACY:
        difference = chi2[name] - accuracy[name, "linear"]
        over_sizes = corrected_estimate(difference.groupby("split").mean(), ratios.mean())
        text = f"RBF-χ² gains about 10 over linear for {NAMES[name]}, mean over training sizes"
        yield gain(text, 8, 12, over_sizes)
    yield count("Values in a HoC descriptor", 924, sizes["hoc"])
    yield count("Values in a HOG descriptor", 1764, sizes["hog"])
    yield count("Categories", 102, rows["classes"].iloc[0])


def cof_claims(rows: pd.DataFrame) -> Iterator[Claim]:
    """`rows` come from `faces.evaluate_split`."""
    rows = rows[rows["protocol"] == "paper"]
    errors = rows.set_index(["features", "rounds", "split"]).sort_index()
    ratio = rows["test_to_train"].mean()
    rounds = sorted(set(rows["rounds"]))
    most = rounds[-1]

    def saved(rate: str, size: int) -> Estimate:
        return corrected_estimate(errors[rate]["haar", size] - errors[rate]["cof", size], ratio)

    for rate, by_features in CBCL_ERRORS.items():
        for name, by_rounds in by_features.items():
            for size in (size for size in rounds if size in by_rounds):
                ours = corrected_estimate(errors[rate][name, size], ratio)
                text = f"{NAMES[name]}: {NAMES[rate]}, {size} rounds"
                yield level(text, by_rounds[size], ours, higher_is_better=False)
    yield gain(f"COF lowers FP % at TP 99%, {most} rounds", 5, 5, saved("fp_at_tp99", most))
    for size in rounds:
        text = f"COF beats Haar in FP % at TP 99%, {size} rounds"
        yield significant_gain(text, saved("fp_at_tp99", size))
    for size in rounds:
        text = f"COF and Haar are alike in FN % at TN 99%, {size} rounds"
        yield no_difference(text, saved("fn_at_tn99", size))
    text = "COF and Haar are alike in mean FP % for TP from 30 to 95%"
    yield no_difference(text, saved("fp_below_tp95", most))
    text = "COF beats Haar in mean FP % for TP above 99%"
    yield significant_gain(text, saved("fp_above_tp99", most))
    pool = rows.groupby("features")["pool"].first()
    pairs = pool["cof"] ** 2
    yield count("Faces", 2901, rows["positives"].iloc[0])
    yield count("Non-faces", 28121, rows["negatives"].iloc[0])
    yield count("Haar features", 53_000, pool["haar"], ABOUT)
    yield count("Rectangles over all channels", 83_000, pool["cof"], ABOUT)
    yield count("COF features", 7e9, pairs, ABOUT)
    yield count("COF features for each Haar feature", 10_000, round(pairs / pool["haar"]), ABOUT)


def claims_table(paper: str, claims: Iterable[Claim], as_published: bool) -> pd.DataFrame:
    """Other data or another protocol can neither bear a claim out nor refute it."""
    table = pd.DataFrame(claims)
    table.insert(0, "paper", paper)
    return table if as_published else table.assign(verdict="not tested")

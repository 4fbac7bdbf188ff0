from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from edgewise.reproduction.experiments.claims import claims_table, cof_claims, hoc_claims
from edgewise.reproduction.experiments.published import CALTECH_ACCURACY, CBCL_ERRORS, departures
from edgewise.reproduction.report.conclusions import conclusions

LENGTHS = {"hoc": 924, "hog": 1764}


def changed(**settings):
    config = yaml.safe_load((Path(__file__).parents[2] / "config/config.yaml").read_text())
    for key, value in settings.items():
        section, name = key.split("__")
        config[section][name] = value
    return departures(config)


def accuracies(sizes=(15, 30), linear_loss=10, **levels):
    """The splits differ far more than the methods do, so only a paired test sees a lead."""
    rng, levels = np.random.default_rng(0), CALTECH_ACCURACY | levels
    return pd.DataFrame(
        {"descriptor": name, "kernel": kernel, "train_per_class": size, "split": split}
        | {"accuracy": levels[name] + 3 * (split - 4.5) - loss + rng.normal(0, 0.3)}
        for name, size, split in product(levels, sizes, range(10))
        for kernel, loss in [("linear", linear_loss), ("rbf-chi2", 0)]
    ).assign(test_to_train=0.5, classes=102)


def errors(rounds=(50, 100, 200), protocol="paper"):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {"protocol": protocol, "features": name, "rounds": size, "split": split, "pool": pool}
        | {rate: by[name].get(size, 1) + rng.normal(0, 0.2) for rate, by in CBCL_ERRORS.items()}
        | {"fp_below_tp95": rng.random() / 10, "fp_above_tp99": rng.random() + 9 * (name == "haar")}
        for name, pool in [("haar", 53_130), ("cof", 82_918)]
        for size, split in product(rounds, range(10))
    ).assign(test_to_train=0.45, positives=2901, negatives=28121)


def table(claims, paper="HoC"):
    return claims_table({paper: claims}).set_index("claim")


def untested(claims):
    return set(table(claims).query("verdict == 'not tested'").index)


def test_the_papers_own_figures_reproduce_their_claims():
    claims = claims_table(
        {
            "HoC": hoc_claims(accuracies(), LENGTHS, changed()),
            "COF": cof_claims(errors(), changed()),
        }
    )
    others = claims.query("verdict != 'holds'")["claim"]
    assert list(others) == ["COF features for each Haar feature"]  # A slip in its arithmetic.
    headlines = [paper.headline for paper in conclusions(claims, None, {})]
    assert headlines == [
        "all 3 main claims reproduce",
        "all 3 main claims reproduce, but none is shown to be general",  # Its splits leak.
    ]


def test_comparisons_are_paired_and_the_headline_follows_them():
    claims = claims_table({"HoC": hoc_claims(accuracies(hoc=52), LENGTHS, changed())})
    assert claims.set_index("claim")["verdict"]["HoC beats HOG, 30 a class"] == "fails"
    (paper,) = conclusions(claims, None, {})
    assert paper.headline == "2 of 3 main claims reproduce; 1 fails"


@pytest.mark.parametrize(
    "change", [{"hoc__partitions": "1x1"}, {"library__size": 6}, {"library__count": 3}]
)
def test_another_hoc_leaves_only_hogs_claims_to_judge(change):
    claims = table(hoc_claims(accuracies(hoc=20), LENGTHS, changed(**change)))
    assert ((claims["verdict"] == "not tested") == claims.index.str.contains("HoC")).all()


def test_a_sweep_is_judged_by_its_first_value():
    assert not untested(hoc_claims(accuracies(), LENGTHS, changed(library__size=[77, 6])))
    assert untested(hoc_claims(accuracies(), LENGTHS, changed(library__size=[6, 77])))


def test_further_rounds_and_sizes_change_no_verdict():
    rows = errors((50, 100, 200, 201))
    usual = table(cof_claims(rows.query("rounds < 201"), changed()))
    pd.testing.assert_frame_equal(table(cof_claims(rows, changed())), usual)
    assert not untested(hoc_claims(accuracies((15, 30, 31)), LENGTHS, changed()))


def test_fewer_rounds_and_sizes_leave_their_own_claims_to_judge():
    assert untested(cof_claims(errors([50]), changed())) == {
        "COF lowers FP % at TP 99%, 50 rounds",
        "COF and Haar are alike in mean FP % for TP from 30 to 95%",
        "COF beats Haar in mean FP % for TP above 99%",
    }
    claims = table(hoc_claims(accuracies([15]), LENGTHS, changed()))["verdict"]
    assert claims["HoC beats HOG, 15 a class"] == "holds"
    assert claims["HOG accuracy, RBF-χ², 15 a class"] == "not tested"


def test_the_absolute_cosine_is_no_test_of_cof():
    found = untested(cof_claims(errors(), changed(faces__gradient="absolute")))
    assert "COF: FN % at TN 99%, 50 rounds" in found
    assert not {"Haar: FN % at TN 99%, 50 rounds", "COF features"} & found


def test_cof_is_general_only_on_splits_without_near_copies():
    claim = "COF beats Haar in FP % at TP 99%, 200 rounds"
    assert table(cof_claims(errors(), changed()))["general"][claim] == "undecided"
    both = pd.concat([errors(), errors(protocol="grouped")])
    assert table(cof_claims(both, changed()))["general"][claim] == "holds"


@pytest.mark.parametrize(
    ("loss", "verdict"), [(None, "undecided"), (10, "undecided"), (3, "fails")]
)
def test_the_kernels_gain_fails_only_against_every_linear_baseline(loss, verdict):
    plain = loss and accuracies(linear_loss=loss).query("kernel == 'linear'").assign(
        baseline="plain"
    )
    claims = table(hoc_claims(accuracies(linear_loss=3), LENGTHS, changed(), plain))
    assert set(claims["verdict"][claims.index.str.contains("over linear")]) == {verdict}

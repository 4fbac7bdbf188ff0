from dataclasses import replace

import numpy as np
import pytest

from edgewise.boosting.adaboost import train
from edgewise.boosting.ensemble import Ensemble
from edgewise.boosting.settings import EXTENDED, Settings
from edgewise.errors import InputError
from edgewise.io import storage
from tests.boosting.reference import extended_image_set, faces, rectangle_mean

QUICK = Settings(rounds=30, candidates=100)
RECIPES = [QUICK, replace(QUICK, features="haar"), replace(EXTENDED, rounds=30, copies=12)]
PATCHES, POSITIVE = faces()


def test_votes_and_scores_follow_figure_5():
    patches, positive = PATCHES[80:130, :9, :9], POSITIVE[80:130]
    ensemble = train(patches, positive, replace(QUICK, rounds=12, candidates=10), seed=0)
    sets = [extended_image_set(patch, 2) for patch in patches]
    weights, votes, alphas = np.where(positive, 1 / 40, 1 / 60), np.zeros(50), 0
    for count, (pairs, factors, threshold, leaves) in enumerate(
        zip(*ensemble.trees, strict=True), 1
    ):
        first, second = (np.array([rectangle_mean(s, part) for s in sets]) for part in pairs[0])
        value = first + int(np.sign(factors[0, 1])) * second
        called = (value * int(abs(factors.prod())) >= threshold[0]) == (leaves[1] > 0)
        weights /= weights.sum()
        error = weights[called != positive].sum()
        alpha = np.log((1 - error) / error)
        weights[called != positive] *= np.exp(alpha)
        votes, alphas = votes + alpha * called, alphas + alpha
        np.testing.assert_allclose(
            ensemble.score(patches, rounds=count), votes - alphas / 2, atol=1e-9
        )
    assert count == 12


@pytest.mark.parametrize("settings", RECIPES)
def test_it_learns_faces_alike_on_any_threads_and_survives_storage(settings, tmp_path):
    first, second = (train(PATCHES[::2], POSITIVE[::2], settings, (0, 1), n) for n in (1, 3))
    scores = first.score(PATCHES[1::2])
    assert ((scores > 0) == POSITIVE[1::2]).mean() >= 0.9
    storage.save(tmp_path / "model", "ensemble", second.to_state())
    loaded = Ensemble.from_state(storage.load(tmp_path / "model", "ensemble"))
    np.testing.assert_array_equal(loaded.score(PATCHES[1::2], threads=2), scores)


def test_normalisation_nearly_removes_brightness_and_contrast():
    def change(settings):
        ensemble = train(PATCHES, POSITIVE, settings, seed=0)
        scores = ensemble.score(PATCHES)
        return abs(ensemble.score(PATCHES // 2 + 120) - scores).mean() / scores.std()

    assert change(replace(QUICK, normalise=True)) < change(QUICK) / 2


@pytest.mark.parametrize("shape", [(3, 3), (4, 50), (70, 33)])
@pytest.mark.parametrize("settings", RECIPES)
def test_patches_of_any_one_size(shape, settings):
    patches = np.random.default_rng(0).integers(200, size=(40, *shape), dtype=np.uint8)
    positive = np.arange(40) < 20
    patches[positive, : shape[0] // 2] += 55
    assert (
        (train(patches, positive, settings, seed=0).score(patches) > 0) == positive
    ).mean() > 0.9


def test_separable_classes_stop_early_and_say_why(caplog):
    patches = np.repeat(np.array([10, 200], np.uint8), 5 * 64).reshape(10, 8, 8)
    ensemble = train(patches, np.arange(10) >= 5, QUICK, seed=0)
    assert len(ensemble) == 1
    assert "separates" in ensemble.stop_reason
    assert ensemble.stop_reason in caplog.text
    assert np.isfinite(ensemble.trees.leaves).all()
    np.testing.assert_array_equal(ensemble.score(patches) > 0, np.arange(10) >= 5)


@pytest.mark.parametrize("settings", [replace(recipe, copies=0) for recipe in RECIPES])
@pytest.mark.parametrize(
    "patches", [np.full((8, 9, 9), 7, np.uint8), np.tile(PATCHES[:4], (2, 1, 1))]
)
def test_flat_or_identical_classes_stop_early_and_say_why(settings, patches, caplog):
    ensemble = train(patches, np.arange(8) < 4, settings, seed=0)
    assert "tells the classes apart" in caplog.text
    np.testing.assert_array_equal(ensemble.score(patches), np.zeros(8))


@pytest.mark.parametrize("learner", ["stump", "tree"])
@pytest.mark.parametrize("contradiction", [False, True])
def test_thousands_of_rounds_stay_finite(learner, contradiction):
    patches = PATCHES[:, :6, :6].copy()
    if contradiction:
        patches[0] = patches[-1]
    ensemble = train(patches, POSITIVE, Settings(rounds=2000, candidates=8, learner=learner), 0)
    assert len(ensemble) == 2000 or ensemble.stop_reason
    assert len(ensemble) > 50
    assert np.isfinite(ensemble.trees.leaves).all()
    assert ((ensemble.score(patches) > 0) != POSITIVE).sum() == contradiction


@pytest.mark.parametrize(
    ("patches", "positive", "message"),
    [
        (PATCHES[:100], POSITIVE[:100], "no negative"),
        (PATCHES, POSITIVE[:5], "200 patches"),
        (PATCHES / 255, POSITIVE, "uint8"),
        (PATCHES[:, :2], POSITIVE, "19x2"),
        (np.broadcast_to(np.uint8(0), (10**5, 200, 200)), np.arange(10**5) < 9, "GB"),
    ],
)
def test_bad_patches_are_named(patches, positive, message):
    with pytest.raises(InputError, match=message):
        train(patches, positive, QUICK, seed=0)


def test_patches_of_another_size_are_refused():
    with pytest.raises(InputError, match=r"18x19.*19x19"):
        train(PATCHES, POSITIVE, QUICK, seed=0).score(PATCHES[:, :, 1:])


@pytest.mark.parametrize(
    "change",
    [{"rounds": 0}, {"candidates": 1.5}, {"features": "hog"}, {"shrinkage": 0}, {"depth": 2}],
)
def test_bad_settings_are_named(change):
    with pytest.raises(InputError, match=next(iter(change))):
        Settings(**change)

import pickle
from dataclasses import asdict

import numpy as np
import pytest
from skimage import data
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.model_selection import GridSearchCV

from edgewise import BoostedClassifier, InputError
from edgewise.boosting.settings import Settings
from edgewise.io import storage
from tests.pictures import shapes, write

FACES = data.lfw_subset()[:, 3:22, 3:22]
KINDS = np.repeat(["face", "other"], 100)


def test_its_parameters_are_the_boosting_settings():
    own = {"n_jobs": -1, "random_state": 0}
    assert BoostedClassifier().get_params() == asdict(Settings()) | own


@pytest.mark.parametrize(
    "estimator",
    [
        BoostedClassifier("cof", 20, 200),
        BoostedClassifier("haar", 20, 200),
        BoostedClassifier.extended(rounds=20),
    ],
    ids=["cof", "haar", "extended"],
)
def test_it_finds_faces_in_any_order_and_survives_saving(tmp_path, estimator):
    fitted = clone(estimator).fit(FACES[::2], KINDS[::2])
    assert fitted.score(FACES[1::2], KINDS[1::2]) > 0.85
    fitted.save(tmp_path / "model")
    loaded = BoostedClassifier.load(tmp_path / "model")
    assert loaded.get_params() == estimator.get_params()
    backwards = clone(estimator).set_params(n_jobs=1).fit(FACES[::2][::-1], KINDS[::2][::-1])
    for copy in (loaded, pickle.loads(pickle.dumps(fitted)), backwards):
        assert np.array_equal(copy.decision_function(FACES), fitted.decision_function(FACES))


def test_three_classes_from_files_in_a_grid_search(tmp_path):
    images, labels = shapes(12, side=20)
    paths = [write(tmp_path / f"{number}.png", image) for number, image in enumerate(images)]
    search = GridSearchCV(BoostedClassifier(candidates=300), {"rounds": [1, 9]}, cv=2)
    assert search.fit(paths, labels).score(*shapes(5, seed=1, side=20)) > 0.7
    assert search.decision_function(paths).shape == (36, 3)


@pytest.mark.parametrize("patches", [np.zeros((4, 9, 9)), FACES[[0, 1, 0, 1]], FACES[98:102]])
def test_flat_contradictory_or_separable_patches_stop_early_and_say_why(patches, caplog):
    fitted = BoostedClassifier(rounds=3000, candidates=100).fit(patches, [0, 0, 1, 1])
    assert np.isfinite(fitted.decision_function(patches)).all()
    assert "stopped after" in caplog.text


def test_the_extended_recipe_tells_left_arrows_from_right_ones():
    rng = np.random.default_rng(0)
    y, x = np.indices((16, 16)) - 8
    arrow = ((abs(y) <= 1) & (abs(x) < 6)) | ((x >= 0) & (abs(y) < 6 - x))
    moved = [np.roll(arrow, shift, (0, 1)) for shift in rng.integers(-2, 3, (160, 2))]
    patches = (120 * np.array(moved) + rng.integers(0, 80, (160, 16, 16))).astype(np.uint8)
    patches[::2] = patches[::2, :, ::-1]
    labels = ["left", "right"] * 40
    fitted = BoostedClassifier.extended(rounds=40).fit(patches[:80], labels)
    assert fitted.score(patches[80:], labels) > 0.95


@pytest.mark.parametrize("pair", [(6, 9), (2, 5)])
def test_the_extended_recipe_tells_digits_from_their_turned_twins(pair):
    pixels, labels = load_digits(return_X_y=True)
    patches, labels = pixels[np.isin(labels, pair)].reshape(-1, 8, 8), labels[np.isin(labels, pair)]
    fitted = BoostedClassifier.extended(rounds=60).fit(15 * patches[::2], labels[::2])
    assert fitted.score(15 * patches[1::2], labels[1::2]) > 0.98


def test_deep_patches_share_one_stored_scale_as_files_lists_and_stacks(tmp_path):
    labels = np.arange(40) % 2
    frames = np.random.default_rng(0).normal(51200, 20, (40, 12, 12)) + 60 * labels[:, None, None]
    frames = frames.astype(np.uint16)
    frames[::3, 5, 5] = 65535
    BoostedClassifier(rounds=5, candidates=100).fit(frames[:20], labels[:20]).save(tmp_path / "m")
    loaded = BoostedClassifier.load(tmp_path / "m")
    assert loaded.score(frames[20:], labels[20:]) == 1
    paths = [write(tmp_path / f"{number}.png", frame) for number, frame in enumerate(frames)]
    alone = [loaded.decision_function([frame])[0] for frame in frames]
    for together in (frames, list(frames), paths):
        assert loaded.decision_function(together).tolist() == alone


@pytest.mark.parametrize(
    "damage",
    [
        lambda state, trees: trees["rectangles"][0, 0, 0].put(0, 3),
        lambda state, trees: trees["rectangles"][0, 0, 0].put(4, 20),
        lambda state, trees: trees["rectangles"][0, 0, 0].put(1, -1),
        lambda state, trees: trees["leaves"].put(0, np.nan),
        lambda state, trees: trees.update(leaves=trees["leaves"][:, :1]),
        lambda state, trees: trees.update(thresholds=trees["thresholds"][1:]),
        lambda state, trees: trees.pop("weights"),
        lambda state, trees: state["ensembles"][0].update(window=[3, 3]),
        lambda state, trees: state["classes"].append("third"),
        lambda state, trees: state.update(ensembles=[]),
        lambda state, trees: state["scale"].update(white=-1),
    ],
)
def test_a_damaged_model_is_refused_on_loading(tmp_path, damage):
    BoostedClassifier(rounds=3, candidates=50).fit(FACES, KINDS).save(tmp_path / "sound")
    state = storage.load(tmp_path / "sound", "patch classifier")
    damage(state, state["ensembles"][0]["trees"])
    storage.save(tmp_path / "damaged", "patch classifier", state)
    with pytest.raises(InputError, match="is damaged"):
        BoostedClassifier.load(tmp_path / "damaged")


def test_patches_of_mixed_sizes_are_refused():
    with pytest.raises(InputError, match=r"number 1 has \(18, 19\)"):
        BoostedClassifier().fit([FACES[0], FACES[1, 1:]], [0, 1])

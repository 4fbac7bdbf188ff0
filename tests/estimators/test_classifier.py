import pickle

import numpy as np
import pytest
from skimage import data
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import cross_val_score

from edgewise import ImageClassifier, InputError, PartLibrary
from edgewise.classification import dealing, exact
from tests.networks import write_network
from tests.pictures import shapes

IMAGES, LABELS = shapes(5)
NEW, TRUTH = shapes(3, seed=1)


def noise(count, seed=0):
    return list(np.random.default_rng(seed).integers(0, 256, (count, 32, 32), np.uint8))


@pytest.mark.parametrize("large", [False, True])
@pytest.mark.parametrize("preset", ["strong", "paper", "fast"])
def test_each_preset_learns_and_survives_saving(tmp_path, monkeypatch, preset, large):
    if large:
        monkeypatch.setattr(exact, "MAX_ROWS", 10)
        monkeypatch.setattr(dealing, "BATCH_ROWS", 24)
    fitted = ImageClassifier(preset, C=5).fit(IMAGES, LABELS)
    assert ("held-out" in fitted.model_.validation) == large
    assert fitted.score(NEW, TRUTH) == 1 and fitted.validation_accuracy_ > 0.8
    probabilities = fitted.predict_proba(NEW)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert fitted.classes_[probabilities.argmax(axis=1)].tolist() == TRUTH.tolist()
    fitted.save(tmp_path / "model")
    for copy in (ImageClassifier.load(tmp_path / "model"), pickle.loads(pickle.dumps(fitted))):
        assert np.array_equal(copy.predict_proba(NEW), probabilities)
        assert (clone(copy).preset, clone(copy).C) == (preset, 5)


@pytest.mark.parametrize("preset", ["strong", "fast"])
def test_neither_order_nor_threads_change_the_file(tmp_path, preset):
    ImageClassifier(preset, n_jobs=1).fit(IMAGES, LABELS).save(tmp_path / "a")
    ImageClassifier(preset, n_jobs=2).fit(IMAGES[::-1], LABELS[::-1]).save(tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_copies_do_not_inflate_the_accuracy():
    fitted = ImageClassifier("fast").fit(noise(24) * 3, np.arange(72) % 4)
    assert fitted.validation_accuracy_ < 0.6


def test_mirror_images_do_not_inflate_the_accuracy():
    symmetric = [np.hstack([half, half[:, ::-1]]) for half in noise(24)]
    assert ImageClassifier().fit(symmetric, np.arange(24) % 4).validation_accuracy_ < 0.6


def share(fitted, counts):
    return sum(block.share for block in fitted.model_.shares if counts(block))


def test_left_is_told_from_right_only_where_that_helps():
    arrows = ImageClassifier().fit(*shapes(5, names=("left", "right")))
    assert arrows.score(*shapes(6, seed=1, names=("left", "right"))) == 1
    one_way = ImageClassifier().fit(*shapes(5, names=("left", "circles")))
    assert share(arrows, lambda b: b.handed) > 2 * share(one_way, lambda b: b.handed)
    assert set(one_way.predict(shapes(4, seed=1, names=("right",))[0])) == {"left"}


def test_the_strong_preset_copes_with_small_shapes_anywhere_and_turned():
    def scenes(count, seed):
        images, labels = shapes(count, seed, side=16)
        places = np.random.default_rng(seed).integers(0, 25, (len(images), 2))
        padded = [
            np.pad(image, [(y, 24 - y), (x, 24 - x), (0, 0)], "edge")
            for image, (x, y) in zip(images, places, strict=True)
        ]
        return padded, labels

    fitted, (new, truth) = ImageClassifier().fit(*scenes(8, 0)), scenes(8, 1)
    assert fitted.model_.recipe.adaptive.side == 140
    assert fitted.score([np.rot90(image, n) for n, image in enumerate(new)], truth) > 0.9


def test_brightness_separates_classes_of_deep_images_through_a_hot_pixel(tmp_path):
    labels = np.arange(24) % 3
    grain = np.random.default_rng(0).normal(0, 40, (24, 32, 32))
    images = (20_000 + 200 * labels[:, None, None] + grain).astype(np.uint16)
    images[12:, 5, 5] = 65_535
    ImageClassifier().fit(images[:12], labels[:12]).save(tmp_path / "model")
    assert ImageClassifier.load(tmp_path / "model").score(images[12:], labels[12:]) == 1


@pytest.mark.parametrize("preset", ["strong", "fast"])
def test_given_groups_stay_together(preset):
    """Each label belongs to four people, whose stripes are all that there is to learn."""
    people = np.arange(48) % 16
    stripes = np.random.default_rng(0).integers(0, 200, (16, 32, 1))
    images = [
        (stripes[person] + image // 5).astype(np.uint8)
        for person, image in zip(people, noise(48), strict=True)
    ]
    fitted = ImageClassifier(preset).fit(images, people % 4, groups=people)
    assert fitted.n_groups_ <= 16 and fitted.validation_interval_[0] < 0.25
    assert fitted.validation_interval_[1] > 0.25
    with pytest.raises(InputError, match="48 images"):
        ImageClassifier(preset).fit(images, people % 4, groups=[1, 2])


@pytest.mark.parametrize("preset", ["strong", "fast"])
def test_strangers_are_unfamiliar(preset):
    fitted = ImageClassifier(preset).fit(*shapes(10))
    assert fitted.unfamiliar(shapes(10, seed=1)[0]).mean() < 0.15
    assert fitted.unfamiliar([data.astronaut(), data.brick(), *noise(2)]).all()


def test_a_network_is_fused_and_kept_in_the_file(tmp_path):
    network = write_network(tmp_path / "net.onnx")
    fitted = ImageClassifier(network=network).fit(IMAGES, LABELS)
    fitted.save(tmp_path / "model")
    network.unlink()
    loaded = ImageClassifier.load(tmp_path / "model")
    assert np.array_equal(loaded.decision_function(NEW), fitted.decision_function(NEW))
    assert share(loaded, lambda b: b.kind == "network") > 0 and loaded.score(NEW, TRUTH) == 1
    evidence = loaded.explain(NEW[0], "squares")
    total = evidence.map.sum() + evidence.network + evidence.constant
    assert evidence.network and total == pytest.approx(
        loaded.decision_function(NEW)[0, 1], abs=1e-3
    )
    with pytest.raises(InputError, match="not fast"):
        ImageClassifier("fast", network=loaded.network).fit(IMAGES, LABELS)


def test_the_evidence_sums_to_the_decision_and_lies_on_the_spot():
    images = np.random.default_rng(0).normal(150, 8, (21, 60, 90)).astype(np.uint8)
    for image, (y, x) in zip(images[::3], [(8 * n + 4, 11 * n + 6) for n in range(7)], strict=True):
        image[y : y + 4, x : x + 4] = 40
    images[1::3, ::6] -= 30
    fitted = ImageClassifier().fit(images[4:], np.arange(4, 21) % 3)
    for image in images[3], data.astronaut(), np.zeros((1, 500)):
        evidence, scores = fitted.explain(image), fitted.decision_function([image])[0]
        assert evidence.label == scores.argmax()
        assert evidence.map.sum() == pytest.approx(scores.max() - evidence.constant, abs=1e-3)
    found = fitted.explain(images[3], 0).map
    peak = np.unravel_index(found.argmax(), found.shape)
    assert np.divide(peak, found.shape) == pytest.approx([14 / 60, 19 / 90], abs=0.1)


def test_a_small_class_is_not_swamped():
    def noisy(count, seed):
        images, labels = shapes(count, seed, ("circles", "squares"), side=32)
        grain = np.random.default_rng(seed).normal(0, 90, (2 * count, 32, 32, 1))
        return (images + grain).clip(0, 255), labels

    (images, labels), (new, truth) = noisy(100, 0), noisy(50, 1)
    fitted = ImageClassifier("fast").fit(images[94:], labels[94:])
    uncorrected = (fitted.decision_function(new) > np.diff(fitted.model_.offsets)).astype(int)
    assert balanced_accuracy_score(truth, fitted.classes_[uncorrected]) < 0.7
    assert balanced_accuracy_score(truth, fitted.predict(new)) > 0.8


@pytest.mark.parametrize("preset", ["strong", "fast"])
def test_blank_and_identical_images_train_with_a_warning(caplog, preset):
    fitted = ImageClassifier(preset).fit([np.zeros((8, 8))] * 4, [7, 7, 9, 9])
    assert np.isnan(fitted.validation_accuracy_) and np.isfinite(fitted.predict_proba(NEW)).all()
    assert "more than one class: '7', '9'" in caplog.text and "Cannot validate" in caplog.text


def test_it_works_inside_scikit_learn_with_a_library_of_ones_own():
    classifier = ImageClassifier("fast", library=PartLibrary.learn(IMAGES, size=12))
    with pytest.raises(NotFittedError):
        classifier.predict(NEW)
    scores = cross_val_score(classifier, IMAGES, LABELS == "circles", cv=2, scoring="roc_auc")
    assert scores.min() == 1
    assert classifier.fit(IMAGES, LABELS).model_.recipe.sizes[0] == 144
    assert classifier.predict([]).shape == (0,) and classifier.predict_proba([]).shape == (0, 3)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["a", "a", "lone"], "'lone' has 1"),
        (["only"] * 3, "only"),
        (np.arange(2002) // 2, "1,000 classes"),
        (np.arange(1_000_001) % 2, "1,000,000 images"),
    ],
    ids=range(4),
)
def test_unusable_sets_are_refused_before_any_image_is_read(labels, message):
    with pytest.raises(InputError, match=message):
        ImageClassifier().fit(["never read.png"] * len(labels), labels)

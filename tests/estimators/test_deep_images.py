import numpy as np
import pytest

from edgewise import HOG, ImageClassifier
from tests.pictures import shapes, write


def frames(count, seed):
    """10-bit frames with a hot pixel each, whose classes differ in brightness alone."""
    rng = np.random.default_rng(seed)
    pictures = np.array([np.atleast_3d(each)[..., 0] for each in shapes(count, seed)[0]])
    labels = np.resize(["dim", "bright"], len(pictures))
    gains = np.where(labels == "dim", 1.2, 4.0)[:, None, None]
    stack = np.uint16(gains * (pictures + rng.random(pictures.shape)))
    stack[:, 9, 9] = 65535
    return stack, labels


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("deep") / "model"
    ImageClassifier(n_jobs=1).fit(*frames(6, seed=0)).save(path)
    return ImageClassifier.load(path)


def test_brightness_separates_classes_despite_hot_pixels(model):
    assert model.score(*frames(6, seed=1)) == 1


def test_files_lists_stacks_and_single_frames_agree(model, tmp_path):
    stack = frames(2, seed=1)[0]
    paths = [write(tmp_path / f"{number}.tif", frame) for number, frame in enumerate(stack)]
    for compute in (model.decision_function, HOG().transform):
        alone = np.concatenate([compute([frame]) for frame in stack])
        for together in (stack, list(stack), paths):
            np.testing.assert_allclose(compute(together), alone, atol=1e-3)


def test_a_frame_from_another_camera_is_named(model, tmp_path, caplog):
    frame = frames(1, seed=1)[0][0]
    model.predict([write(tmp_path / "same.tif", frame), write(tmp_path / "hot.tif", frame + 51200)])
    assert "hot.tif" in caplog.text and "same.tif" not in caplog.text

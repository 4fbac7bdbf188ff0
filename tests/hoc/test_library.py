import numpy as np
import pytest
from PIL import Image

from edgewise.errors import InputError
from edgewise.estimators.library import PartLibrary
from edgewise.hoc.learning import learn_parts
from tests.hoc import reference


def test_the_shipped_library_starts_with_straight_lines():
    library = PartLibrary.default()
    assert len(library) == 77
    assert library.centres[:2].tolist() == [3, 0]
    assert library.orientations[:2].tolist() == [[3, 3], [0, 0]]


def test_learn_from_files_and_floats_then_save_and_load(tmp_path):
    images = reference.crops(6)
    Image.fromarray(images[0]).save(tmp_path / "first.png")
    given = [tmp_path / "first.png", *(image / 255 for image in images[1:])]
    PartLibrary.learn(given, 12, 64).save(tmp_path / "parts")
    loaded = PartLibrary.load(tmp_path / "parts")
    np.testing.assert_equal(loaded.to_state(), learn_parts(images, 12, 64).to_state())
    with pytest.raises(InputError, match="exists"):
        loaded.save(tmp_path / "parts")


def test_detections_lie_on_the_edge_in_the_images_own_pixels():
    image = np.zeros((400, 600), np.uint8)
    image[:, 450:] = 255
    found = PartLibrary.default().detect(image)
    assert np.abs(found["x"] - 450).max() <= 4 and found["y"].max() > 380
    assert found["part"][0] == 1 and (np.diff(found["score"]) <= 0).all()


def test_agreement_allows_rounding_and_reordering_but_no_other_part():
    library = PartLibrary.default()
    state = library.to_state()

    def agrees(**changes):
        return library.agrees_with(PartLibrary(**state | changes))

    assert agrees(**{name: values[::-1] for name, values in state.items()})
    assert agrees(tolerances=library.tolerances + 1e-4)
    assert not agrees(tolerances=library.tolerances * 0.98)
    assert not agrees(centres=np.roll(library.centres, 1))


@pytest.mark.parametrize("name", ["centres", "offsets"])
def test_values_that_would_index_out_of_bounds_are_refused(name):
    state = PartLibrary.default().to_state()
    with pytest.raises(InputError, match="malformed"):
        PartLibrary.from_state(state | {name: state[name] + 6})

import numpy as np
import pytest

from edgewise.hoc.elements import find_elements, image_elements
from edgewise.hoc.gabor import edge_energy
from edgewise.io.resampling import to_grey
from tests.hoc import reference


@pytest.mark.parametrize("number", range(4))
def test_elements_follow_the_literal_rules(number):
    energy = edge_energy(to_grey(reference.crops()[number])[:50, :61])
    expected = reference.elements(energy.transpose(1, 0, 2)[:, :, :61])
    assert len(expected) > 50
    assert reference.as_dict(find_elements(energy, 61)) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("level", [0, 77, 255])
def test_rounding_error_in_a_blank_image_is_no_edge(level):
    assert len(image_elements(np.full((40, 40), level, np.uint8), 40).positions) == 0


def test_an_edge_of_one_grey_level_is_found():
    image = np.full((40, 40), 254, np.uint8)
    image[:, 20:] = 255
    layer = image_elements(image, 40)
    assert set(layer.positions[:, 1]) == set(range(40))
    assert set(layer.positions[layer.responses[:, 0] > 0.99, 0]) == {19, 20}

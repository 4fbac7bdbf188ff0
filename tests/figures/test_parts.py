import numpy as np
import pytest

from edgewise.estimators.library import PartLibrary
from edgewise.figures.parts import pipeline_figure
from edgewise.figures.style import save_figure
from edgewise.hoc.descriptor import HoCDescriptor
from tests.hoc import reference

LIBRARY = PartLibrary.default()


def test_the_library_sheet_has_three_strokes_a_part_along_its_edges():
    strokes = np.array(LIBRARY.draw().axes[0].collections[0].get_segments())
    assert len(strokes) == 3 * 77
    assert np.ptp(strokes[:3, :, 1]) == pytest.approx(0)  # The first part is a horizontal line.


@pytest.mark.parametrize("image", [reference.crops()[1], np.zeros((1, 1), np.uint8)])
def test_an_images_figures_show_what_was_found(image, tmp_path):
    found = LIBRARY.detect(image, 64)
    descriptor = HoCDescriptor(LIBRARY, 64)
    figure = pipeline_figure(image, descriptor)
    assert len(figure.axes[2].collections[0].get_segments()) == 3 * len(
        set(found[["x", "y"]].tolist())
    )
    bars = np.concatenate([steps.get_data().values for steps in figure.axes[-1].patches])
    np.testing.assert_allclose(bars, 100 * descriptor.describe(image))
    save_figure(figure, tmp_path / "pipeline.png")

import numpy as np
import pytest

from edgewise.boosting.adaboost import train
from edgewise.boosting.settings import Settings
from edgewise.figures.boosting import channels_figure, features_figure
from tests.boosting.reference import faces


def test_each_channel_gets_a_named_panel():
    figure = channels_figure(faces()[0][0], Settings(orientations=3))
    names = [panel.get_title().split(": ")[1] for panel in figure.axes]
    assert names == ["intensity", "0° gradient", "60° gradient", "120° gradient"]


@pytest.mark.parametrize("features", ["cof", "haar"])
def test_rectangles_are_drawn_where_they_lie_in_the_patch(features):
    patches, positive = faces()
    ensemble = train(patches, positive, Settings(features, rounds=3, candidates=20), seed=0)
    figure = features_figure(ensemble, patches[positive].mean(0))
    for panel, rectangles in zip(figure.axes, ensemble.trees.rectangles, strict=True):
        channel, top, left, bottom, right = rectangles[0, 0]
        expected = np.array([left, top, right, bottom]) + (channel > 0)
        np.testing.assert_array_equal(panel.patches[0].get_bbox().extents, expected)

import numpy as np
from PIL import Image

from edgewise.io.resampling import to_grey


def test_every_colour_gets_pillows_grey():
    colours = np.indices((256, 256, 256), np.uint8).reshape(3, 4096, 4096).T  # Not contiguous.
    np.testing.assert_array_equal(to_grey(colours), Image.fromarray(colours).convert("L"))

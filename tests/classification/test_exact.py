import numpy as np
from skimage import data

from edgewise import ExtendedHoC
from edgewise.classification.exact import KernelMatrix


def test_stressing_the_whole_image_equals_describing_again():
    images = [data.astronaut(), data.camera(), data.chelsea(), np.zeros((9, 9))]
    light, heavy = (ExtendedHoC(long_side=96, whole_weight=w).transform(images) for w in (0.3, 2.7))
    changed, fresh = (KernelMatrix([X], 4, [X.shape[1]], "linear") for X in (light, heavy))
    changed.reweight(light.shape[1] // 10, 9)
    np.testing.assert_allclose(changed.gram, fresh.gram, atol=1e-4)
    np.testing.assert_allclose(changed.blocks[0], fresh.blocks[0], atol=1e-4)

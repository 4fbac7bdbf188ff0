import numpy as np
import pytest

from edgewise.errors import InputError, UnreadableImages
from edgewise.io.batches import check_images, map_images
from edgewise.io.images import as_image

GOOD, BAD = np.zeros((2, 3), np.uint8), np.zeros(3)


@pytest.mark.parametrize("threads", [1, 3])
def test_results_stop_at_the_first_fault_and_all_faults_are_named(threads):
    results = map_images(len, [GOOD, BAD, *[GOOD] * 100, "missing.png"], as_image, threads)
    assert next(results) == (0, 2)
    with pytest.raises(UnreadableImages, match=r"(?s)Image 1: .*\nCannot read missing.png"):
        next(results)


def test_skipping_goes_on_and_warns_once(caplog):
    assert check_images([BAD, GOOD, BAD], skip=True).tolist() == [False, True, False]
    assert [record.message.count("Skipped") for record in caplog.records] == [2]
    with pytest.raises(InputError, match="None of the images"):
        check_images([BAD], skip=True)


def test_a_fault_in_the_work_is_not_blamed_on_the_image():
    def work(image):
        raise InputError("ours")

    with pytest.raises(InputError, match=r"^ours$"):
        list(map_images(work, [GOOD], as_image, skip=True))

import numpy as np
import pytest

from edgewise.errors import InputError
from edgewise.evaluation.cross_validation import choose_c, held_out_decisions
from tests.svm.test_one_vs_rest import blobs


def test_held_out_values_never_saw_their_image():
    # Under the identity kernel a machine can only recognise images it was trained on.
    values = held_out_decisions(np.eye(12), np.arange(12) % 2, 10)
    np.testing.assert_allclose(values, 0, atol=1e-3)


def test_cross_validation_rejects_a_c_that_underfits():
    gram, labels = blobs((60, 8), spread=0.4)
    assert choose_c(gram, labels, [100, 1e-3, 10]) == 10


def test_cross_validation_needs_two_of_each_class():
    with pytest.raises(InputError, match="at least two training images"):
        choose_c(np.eye(3), np.array([0, 0, 1]), [1, 10])


def test_held_out_values_never_saw_their_group():
    groups = np.arange(14) // 2
    labels = np.r_[groups[:12] % 2, 2, 2]
    gram = (groups == groups[:, np.newaxis]).astype(float)
    values = held_out_decisions(gram, labels, 10, groups=groups)
    assert np.isnan(values[12:]).all()
    np.testing.assert_allclose(values[:12, 0], values[:12, 1], atol=1e-2)

import subprocess
import sys

import numpy as np
import pytest
from libsvm.svmutil import svm_parameter, svm_predict, svm_problem, svm_train
from sklearn.metrics.pairwise import rbf_kernel

from edgewise.errors import InputError
from edgewise.svm import one_vs_rest
from edgewise.svm.machines import Machines
from edgewise.svm.one_vs_rest import fit_one_vs_rest
from edgewise.svm.screening import likely_support


def blobs(counts, spread=1.0, seed=0):
    """A kernel with exact zeros in it, and labels in no order."""
    random = np.random.default_rng(seed)
    labels = random.permutation(np.repeat(np.arange(len(counts)), counts))
    points = 2 * np.eye(6)[labels] + spread * random.normal(size=(len(labels), 6))
    points[0] += 100
    return rbf_kernel(points, gamma=0.05).astype(np.float32), labels


def libsvm_decisions(gram, positive, options):
    rows = [[number + 1, *row] for number, row in enumerate(gram.tolist())]
    signs = np.where(positive, 1, -1).tolist()
    problem = svm_problem(signs, rows, isKernel=True)
    model = svm_train(problem, svm_parameter(f"-q -t 4 -e 1e-6 {options}"))
    return np.ravel(svm_predict(signs, rows, model, "-q")[2]) * model.get_labels()[0]


@pytest.mark.parametrize("C", [0.3, 10, 1000])
@pytest.mark.parametrize("counts", [(30, 41, 12, 20), (35, 26)])
def test_decision_values_match_plain_libsvm(counts, C):
    gram, labels = blobs(counts)
    expected = [libsvm_decisions(gram, labels == k, f"-c {C}") for k in range(len(counts))]
    values = fit_one_vs_rest(gram, labels, C).decision(gram)
    np.testing.assert_allclose(values.T, expected, atol=0.01, rtol=0.01)


def test_a_bad_guess_reaches_the_same_optimum(monkeypatch):
    gram, labels = blobs((30, 30, 30))
    expected = fit_one_vs_rest(gram, labels, 10).decision(gram)

    def one_of_each(gram, signs, costs):
        return np.isin(np.arange(len(signs)), [signs.argmin(), signs.argmax()])

    monkeypatch.setattr(one_vs_rest, "likely_support", one_of_each)
    values = fit_one_vs_rest(gram, labels, 10).decision(gram)
    np.testing.assert_allclose(values, expected, atol=0.01)


def test_the_guess_is_close_to_the_support():
    gram, labels = blobs((101, 100, 100), spread=0.5)
    support = fit_one_vs_rest(gram, labels, 10).coefficients[:, 0] != 0
    gram.flags.writeable = False
    guess = likely_support(gram, np.where(labels == 0, 1.0, -1.0), np.full(len(labels), 10.0))
    assert guess[support].all()
    assert guess.sum() < 1.3 * support.sum() < len(labels) / 2


@pytest.mark.parametrize("counts", [(60, 40, 5), (50, 5)])
def test_balancing_raises_the_cost_of_a_rare_class(counts):
    gram, labels = blobs(counts)
    expected = libsvm_decisions(gram, labels == len(counts) - 1, "-c 1 -w1 10")
    values = fit_one_vs_rest(gram, labels, 1, balanced=True).decision(gram)
    np.testing.assert_allclose(values[:, -1], expected, atol=0.01)


def test_threads_and_storing_change_nothing():
    gram, labels = blobs((20, 20, 20, 20, 20))
    stored = Machines.from_state(fit_one_vs_rest(gram, labels, 10, threads=2).to_state())
    expected = fit_one_vs_rest(gram, labels, 10).decision(gram)
    np.testing.assert_array_equal(stored.decision(gram), expected)


@pytest.mark.parametrize("gram", [np.zeros((6, 6)), np.ones((6, 6)), np.eye(6)])
@pytest.mark.parametrize("C", [1e-9, 1e9])
def test_degenerate_kernels_give_finite_values(gram, C):
    assert np.isfinite(fit_one_vs_rest(gram, [0, 0, 1, 1, 1, 2], C).decision(gram)).all()


@pytest.mark.parametrize(
    ("gram", "labels", "C", "cause"),
    [
        (np.eye(2), [0, 0], 1, "two classes"),
        (np.eye(2), [0, 2], 1, "at least one image"),
        (np.eye(3), [0, 1], 1, "square"),
        (np.eye(2), [0, 1], 0, "positive"),
        (np.full((2, 2), np.nan), [0, 1], 1, "NaN"),
    ],
)
def test_bad_input_is_named(gram, labels, C, cause):
    with pytest.raises(InputError, match=cause):
        fit_one_vs_rest(gram, labels, C)


def test_predicting_does_not_import_libsvm():
    code = "import sys, edgewise.svm.machines, edgewise.svm.gram; sys.exit('libsvm' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)

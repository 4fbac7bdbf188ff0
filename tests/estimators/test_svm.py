import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.metrics.pairwise import additive_chi2_kernel
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import normalize
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from edgewise import Describer, InputError, OneVsRestSVM
from edgewise.classification import large

X, Y = load_digits(return_X_y=True)


@parametrize_with_checks([OneVsRestSVM(), OneVsRestSVM("linear")])
def test_scikit_learns_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kernel", ["rbf-chi2", "linear"])
@pytest.mark.parametrize("classes", [2, 4])
def test_decisions_match_scikit_learn_on_the_literal_kernel(kernel, classes):
    rows, labels = X[classes > Y][:150], Y[classes > Y][:100]
    halves = rows[:, :24], rows[:, 24:]
    if kernel == "linear":
        gram = sum(normalize(half) @ normalize(half).T for half in halves) / 2
    else:
        distances = [-additive_chi2_kernel(normalize(half, "l1")) for half in halves]
        gram = np.exp(-sum(d / (d[:100, :100].sum() / 9900) for d in distances) / 2)
    peer = OneVsRestClassifier(SVC(kernel="precomputed", C=10)).fit(gram[:100, :100], labels)
    ours = OneVsRestSVM(kernel, block_sizes=(24, 40), balanced=False).fit(rows[:100], labels)
    expected = peer.decision_function(gram[100:, :100])
    np.testing.assert_allclose(ours.decision_function(rows[100:]), expected, atol=0.01)


@pytest.mark.parametrize("kernel", ["rbf-chi2", "linear"])
@pytest.mark.parametrize("labels", [Y, Y == 3], ids=["ten", "two"])
def test_the_linear_time_solver_is_about_as_good_and_repeatable(monkeypatch, kernel, labels):
    monkeypatch.setattr(large, "LANDMARKS", 300)
    exact, one, two = (
        OneVsRestSVM(kernel, max_exact=most, n_jobs=threads).fit(X[::2], labels[::2])
        for most, threads in [(None, 1), (0, 1), (0, 2)]
    )
    assert one.score(X[1::2], labels[1::2]) > exact.score(X[1::2], labels[1::2]) - 0.03
    assert np.array_equal(one.decision_function(X), two.decision_function(X))
    assert not np.allclose(one.decision_function(X), exact.decision_function(X), atol=0.1)


@pytest.mark.parametrize("setting", [{"kernel": "rbf"}, {"C": 0}, {"block_sizes": (3, 4)}])
def test_bad_settings_are_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        OneVsRestSVM(**setting).fit(X[:50], Y[:50])


@pytest.mark.parametrize(
    ("name", "sizes"),
    [("hoc+hog", [924, 1764]), ("hog+hoc", [1764, 924]), ("hoc", [924]), ("hog", [1764])],
)
def test_descriptors_side_by_side_count_equally_without_being_told(name, sizes):
    images = [*np.random.default_rng(0).random((11, 50, 50)), np.zeros((9, 9))]
    rows, labels = Describer(name).transform(images), np.arange(12) % 2
    found, told = (OneVsRestSVM(block_sizes=given).fit(rows, labels) for given in (None, sizes))
    assert found.block_sizes_ == sizes
    assert np.array_equal(found.decision_function(rows), told.decision_function(rows))

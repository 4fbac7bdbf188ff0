import numpy as np
import pytest

from edgewise.evaluation.cross_validation import held_out_decisions
from edgewise.hoc.extended import ExtendedDescriptor
from edgewise.reproduction.experiments.hoc_ablation import hoc_ablation
from tests.hoc import reference


def test_the_extended_row_is_the_real_descriptors_cross_validation():
    images, labels = reference.crops(16, side=40), np.arange(16) % 4
    descriptor = ExtendedDescriptor.default(long_side=40, grid=2)
    table = hoc_ablation(images, np.array(list("abcd"))[labels], descriptor, threads=2)
    vectors = np.array([descriptor.describe(image) for image in images])
    right = held_out_decisions(vectors @ vectors.T, labels, 10, 5).argmax(axis=1) == labels
    extended = table[table.step.str.endswith(": extended HoC")].squeeze()
    assert extended.accuracy == pytest.approx(100 * right.mean())
    assert (table["size"][0], extended["size"]) == (924, descriptor.size)
    assert table["size"][:7].is_monotonic_increasing and table.accuracy.nunique() > 1
    assert (table.ms_per_image >= 0).all()


def test_every_step_is_fitted_with_the_given_cost(monkeypatch):
    costs = set()

    def noted(gram, labels, cost, *others, **options):
        costs.add(cost)
        return held_out_decisions(gram, labels, cost, *others, **options)

    monkeypatch.setitem(hoc_ablation.__globals__, "held_out_decisions", noted)
    descriptor = ExtendedDescriptor.default(long_side=40, grid=2)
    hoc_ablation(reference.crops(8, side=40), np.arange(8) % 2, descriptor, C=0.5)
    assert costs == {0.5}

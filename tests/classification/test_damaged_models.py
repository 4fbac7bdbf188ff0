"""A changed model file is refused on loading, or else it still gives probabilities."""

import copy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edgewise import ImageClassifier, InputError
from edgewise.classification.account import account
from edgewise.classification.model import Model
from edgewise.io import storage
from tests.pictures import shapes

IMAGES, LABELS = shapes(2, side=24)
VALUES = [None, -1, 0, 3, 10**6, 0.5, float("nan"), "text", [], {}]
CHANGES = [
    lambda a: a[:-1],
    lambda a: a[..., :-1],
    lambda a: a[:0],
    lambda a: a.T,
    lambda a: a.astype(float) * np.nan,
    lambda a: a.astype(float) * 1e30,
    lambda a: a.astype(np.int64),
    lambda a: a * 0,
]


@pytest.fixture(scope="module", params=["strong", "fast"])
def state(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model"
    ImageClassifier(request.param).fit(IMAGES, LABELS).save(path)
    return storage.load(path, "classifier")


@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(data=st.data())
def test_any_one_changed_value(state, tmp_path_factory, data):
    node = changed = copy.deepcopy(state)
    while True:
        key = data.draw(
            st.sampled_from(sorted(node) if isinstance(node, dict) else range(len(node)))
        )
        if not (
            isinstance(node[key], dict | list) and node[key] and data.draw(st.integers(0, 7)) < 7
        ):
            break
        node = node[key]
    is_array = isinstance(node[key], np.ndarray)
    change = data.draw(st.sampled_from(CHANGES if is_array else VALUES))
    node[key] = change(node[key]) if is_array else change
    path = tmp_path_factory.getbasetemp() / "changed"
    storage.save(path, "classifier", changed, overwrite=True)
    try:
        model = Model.load(path)
    except InputError:
        return
    (found,) = model.predictions(IMAGES[:1])
    assert found.probabilities.sum() == pytest.approx(1) and account(model)

"""Users' transformers, which this file stands in for, as the workflow runs them."""

import sys
import threading

import numpy as np
import pytest
from PIL import Image
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer, StandardScaler

from edgewise.errors import InputError
from edgewise.reproduction.datasets.index import ImageIndex
from edgewise.reproduction.experiments.own_descriptors import (
    learning_block,
    try_descriptor,
    unfitted,
)
from edgewise.reproduction.experiments.protocol import Protocol
from tests.networks import write_network


def corners(images):
    return [image.reshape(-1)[:2] for image in images]


class Plain:
    def fit(self, images, labels=None):
        return self

    def transform(self, images):
        return corners(images)


class Memory(BaseEstimator):
    """Tells whether it was fitted on an image."""

    def fit(self, images, labels=None):
        self.seen_ = {image.tobytes() for image in images}
        return self

    def transform(self, images):
        return [np.eye(2)[int(image.tobytes() in self.seen_)] for image in images]


class Unpicklable(Memory):
    def __init__(self):
        self.lock = threading.Lock()


@pytest.fixture
def protocol(tmp_path):
    paths = [tmp_path / f"{number}.png" for number in range(12)]
    for number, path in enumerate(paths):
        Image.new("RGB" if number % 2 else "L", (8 + number, 8), number + 1).save(path)
    return Protocol(ImageIndex(paths, np.arange(12) // 6, ["a", "b"], ""), [3], 3, 0)


@pytest.fixture
def settings(monkeypatch, tmp_path):
    def of(make):
        (tmp_path / "theirs.py").touch()
        monkeypatch.chdir(tmp_path)
        monkeypatch.setitem(sys.modules, "theirs", type("Module", (), {"make": make}))
        monkeypatch.setattr(sys, "path", list(sys.path))
        return "lbp", "theirs:make"

    return of


@pytest.mark.parametrize(
    ("make", "learns"),
    [
        (Plain, False),
        (lambda: FunctionTransformer(lambda images: csr_array(corners(images))), False),
        (lambda: make_pipeline(FunctionTransformer(corners), Normalizer()), False),
        (lambda: make_pipeline(FunctionTransformer(corners), StandardScaler()), True),
        (Memory, True),
        (Unpicklable, True),
    ],
)
def test_a_descriptor_learns_if_fitting_changes_it(make, learns, settings, protocol, tmp_path):
    assert try_descriptor(*settings(make), protocol, tmp_path) == {"size": 2, "learns": learns}


@pytest.mark.parametrize("make", [Memory, Unpicklable])
def test_one_that_learns_sees_each_training_set_and_no_more(make, settings, protocol, tmp_path):
    block = learning_block(*settings(make), protocol.index, tmp_path)
    for trial in protocol.trials(range(3)):
        like_training = block(trial)["linear"]().mean(axis=1)
        assert list(like_training) == [1] * 6 + [0] * 6


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda images: 1 / 0, "failed in transform.*ZeroDivisionError"),
        (lambda images: [[np.nan]], "gave NaN"),
        (lambda images: [1, 2], r"gave the shape \(2,\)"),
        (lambda images: [[]], "gave the shape"),
        (lambda images: [images[0].ravel()], "gave .* values .* for another"),
        (lambda images: [["a"]], "failed in transform.*ValueError"),
    ],
)
def test_faults_name_the_descriptor(function, message, settings, protocol, tmp_path):
    with pytest.raises(InputError, match=rf"descriptor lbp \(theirs:make\) {message}"):
        try_descriptor(*settings(lambda: FunctionTransformer(function)), protocol, tmp_path)


def test_a_network_is_a_descriptor_that_learns_nothing(protocol, tmp_path):
    file = write_network(tmp_path / "tiny.onnx")
    assert try_descriptor("net", str(file), protocol, tmp_path) == {"size": 12, "learns": False}
    assert unfitted("net", str(file), 12).describe(np.zeros((9, 9), np.uint8)).shape == (12,)
    file.write_bytes(b"text")
    with pytest.raises(InputError, match="The descriptor net: "):
        try_descriptor("net", str(file), protocol, tmp_path)


def test_what_is_no_transformer_is_named(settings, protocol, tmp_path):
    with pytest.raises(InputError, match=r"lbp .* is a NoneType, not a transformer"):
        try_descriptor(*settings(lambda: None), protocol, tmp_path)

import importlib
import inspect
import subprocess
import sys

import pytest

import edgewise


def test_every_public_name_resolves_and_no_other():
    assert all(getattr(edgewise, name).__name__ == name for name in edgewise.__all__)
    with pytest.raises(AttributeError):
        _ = edgewise.Missing


@pytest.mark.parametrize(
    ("modules", "heavy"),
    [
        ("edgewise.cli.train, edgewise.cli.predict, edgewise.cli.show", "numpy numba PIL"),
        ("edgewise.classification.model", "sklearn pandas matplotlib libsvm scipy.optimize"),
    ],
)
def test_help_and_prediction_import_nothing_slow(modules, heavy):
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not set(heavy.split()) & set(loaded)


DOCUMENTED_MODULES = {
    "boosting.adaboost": "train",
    "boosting.settings": "Settings",
    "detection.annotations": "read_annotations",
    "detection.evaluation": "evaluate",
    "hoc.descriptor": "HoCDescriptor",
    "hoc.extended": "ExtendedDescriptor",
}
PUBLIC = [getattr(edgewise, name) for name in edgewise.__all__] + [
    getattr(importlib.import_module(f"edgewise.{module}"), name)
    for module, name in DOCUMENTED_MODULES.items()
]


@pytest.mark.parametrize("public", PUBLIC, ids=lambda public: public.__name__)
def test_every_public_name_has_an_example_and_says_what_it_returns(public):
    assert "Examples\n--------\n>>>" in inspect.getdoc(public)
    assert inspect.isclass(public) or "Returns\n-------" in inspect.getdoc(public)

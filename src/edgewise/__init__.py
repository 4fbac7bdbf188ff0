"""Learnt edge features on a CPU: image classifiers and object detectors."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from edgewise.errors import InputError as InputError
    from edgewise.estimators.boosted import BoostedClassifier as BoostedClassifier
    from edgewise.estimators.classifier import ImageClassifier as ImageClassifier
    from edgewise.estimators.detector import Detector as Detector
    from edgewise.estimators.library import PartLibrary as PartLibrary
    from edgewise.estimators.svm import OneVsRestSVM as OneVsRestSVM
    from edgewise.estimators.transformers import HOG as HOG
    from edgewise.estimators.transformers import Describer as Describer
    from edgewise.estimators.transformers import ExtendedHoC as ExtendedHoC
    from edgewise.estimators.transformers import HoC as HoC
    from edgewise.io.folders import list_classes as list_classes
    from edgewise.io.folders import list_images as list_images
    from edgewise.io.images import read_image as read_image
    from edgewise.svm.distances import chi2_distances as chi2_distances

# Each is imported when first used, since every command and workflow job imports this file.
_MODULES = {
    "BoostedClassifier": "estimators.boosted",
    "Describer": "estimators.transformers",
    "Detector": "estimators.detector",
    "ExtendedHoC": "estimators.transformers",
    "HOG": "estimators.transformers",
    "HoC": "estimators.transformers",
    "ImageClassifier": "estimators.classifier",
    "InputError": "errors",
    "OneVsRestSVM": "estimators.svm",
    "PartLibrary": "estimators.library",
    "chi2_distances": "svm.distances",
    "list_classes": "io.folders",
    "list_images": "io.folders",
    "read_image": "io.images",
}

if not TYPE_CHECKING:  # Or type checkers would accept any misspelt name.
    __all__ = list(_MODULES)

    def __getattr__(name: str) -> Any:
        if name == "__version__":
            return import_module("importlib.metadata").version("edgewise")
        if name not in _MODULES:
            raise AttributeError(f"module 'edgewise' has no attribute {name!r}")
        return getattr(import_module(f"edgewise.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__

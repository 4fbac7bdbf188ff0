"""One-versus-rest support vector machines on a ready kernel, solved by LIBSVM."""

import ctypes
from functools import lru_cache
from numbers import Real

import numpy as np
from libsvm.svm import libsvm, svm_node, svm_parameter, svm_problem
from threadpoolctl import ThreadpoolController

from edgewise.errors import InputError
from edgewise.runtime.jit import compiled
from edgewise.runtime.threads import thread_map
from edgewise.svm.machines import Machines
from edgewise.svm.screening import decision_values, likely_support

_TOLERANCE = 1e-3  # LIBSVM's default.
_NODE = np.dtype(svm_node)
_OPENMP = ThreadpoolController().select(user_api="openmp")


def check_cost(C: float) -> None:
    if not isinstance(C, Real) or not 0 < C < np.inf:
        raise InputError(f"C must be a positive number, not {C!r}.")


def fit_one_vs_rest(
    gram: np.ndarray, labels: np.ndarray, C: float, threads: int = 1, balanced: bool = False
) -> Machines:
    """Fit a machine for each of the labels 0 to k - 1 on the symmetric (n, n) kernel `gram`.

    With `balanced`, a class's own images cost C times the other classes' mean size over its own.
    """
    labels = np.asarray(labels)
    counts = np.bincount(labels)
    gram = np.ascontiguousarray(gram, np.float32).view()
    gram.flags.writeable = False  # One array type, so one compilation.
    if gram.shape != (len(labels), len(labels)):
        raise InputError(f"{len(labels)} labels need a square kernel, not shape {gram.shape}.")
    if len(counts) < 2 or not counts.all():
        raise InputError("Training needs at least two classes, each with at least one image.")
    check_cost(C)
    if not np.isfinite(np.einsum("ij->", gram)):
        raise InputError("The kernel holds NaN or infinite values.")
    weights = (len(labels) - counts) / (len(counts) - 1) / counts

    def fit(label: int) -> tuple[np.ndarray, float]:
        signs = np.where(labels == label, 1.0, -1.0)
        return _fit_binary(gram, signs, float(C), weights[label] if balanced else 1.0)

    if len(counts) == 2:  # Each class is the other's rest. Weighting the rarer one up serves both.
        rarer = int(counts.argmin())
        coefficients, intercept = fit(rarer)
        fitted = [(coefficients, intercept)]
        fitted.insert(1 - rarer, (-coefficients, -intercept))
    else:
        fitted = list(thread_map(fit, range(len(counts)), threads))
    columns, intercepts = zip(*fitted, strict=True)
    return Machines(np.stack(columns, axis=1, dtype=np.float32), np.array(intercepts, np.float32))


def _fit_binary(
    gram: np.ndarray, signs: np.ndarray, C: float, weight: float
) -> tuple[np.ndarray, float]:
    """Solve on likely support vectors, adding any sample that the answer leaves inside the margin.

    Once there is none, the optimality conditions hold on all samples: it is the whole's optimum.
    """
    chosen = likely_support(gram, signs, np.where(signs > 0, C * weight, C))
    while True:
        coefficients, intercept = _libsvm(gram, np.flatnonzero(chosen), signs, C, weight)
        missed = ~chosen & (signs * decision_values(gram, coefficients, intercept) < 1 - _TOLERANCE)
        if not missed.any():
            return coefficients, intercept
        chosen |= missed


def _libsvm(
    gram: np.ndarray, chosen: np.ndarray, signs: np.ndarray, C: float, weight: float
) -> tuple[np.ndarray, float]:
    """Coefficients of all samples, and the intercept, from training on the chosen ones."""
    # LIBSVM's own Python constructor takes a hundred times as long as the fit.
    nodes = np.empty((len(chosen), len(chosen) + 2), _NODE)
    _fill_nodes(gram, chosen.astype(np.uint32), nodes)
    rows = nodes.ctypes.data + nodes.strides[0] * np.arange(len(chosen), dtype=np.uintp)
    targets = signs[chosen]
    problem = svm_problem.__new__(svm_problem)
    problem.l = len(chosen)
    problem.y = targets.ctypes.data_as(ctypes.POINTER(ctypes.c_double))
    problem.x = rows.ctypes.data_as(ctypes.POINTER(ctypes.POINTER(svm_node)))
    settings = _settings(C, weight)
    libsvm.svm_set_print_string_function(settings.print_func)  # The host may have set another.
    with _OPENMP.limit(limits=1):
        pointer = libsvm.svm_train(problem, settings)
    model = pointer.contents
    # For the labels +1 and -1, LIBSVM takes +1 as the positive side whichever comes first.
    coefficients, intercept = np.zeros(len(signs)), -model.rho[0]
    support = np.array(model.sv_indices[: model.l], np.intp) - 1
    coefficients[chosen[support]] = model.sv_coef[0][: model.l]
    libsvm.svm_free_and_destroy_model(ctypes.byref(pointer))
    return coefficients, intercept


@lru_cache
def _settings(C: float, weight: float) -> svm_parameter:
    """Quiet, on a precomputed kernel, without shrinking: screening has already done that."""
    return svm_parameter(f"-q -t 4 -h 0 -e {_TOLERANCE} -c {C} -w1 {weight}")


@compiled()
def _fill_nodes(gram: np.ndarray, chosen: np.ndarray, nodes: np.ndarray) -> None:
    """A precomputed row is its serial number, its kernel values and an end mark."""
    for i in range(len(chosen)):
        source, row = gram[chosen[i]], nodes[i]
        row[0]["index"], row[0]["value"] = 0, i + 1
        for j in range(len(chosen)):
            row[j + 1]["index"], row[j + 1]["value"] = j + 1, source[chosen[j]]
        row[-1]["index"] = -1

"""The kernels on 64-bit Arm, under qemu. docs/development.md says how to get such a Python."""

import os
import shlex
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.opt_in

ROOT = Path(__file__).parents[2]
KERNEL_TESTS = [
    "runtime/test_simd.py",
    "test_hog.py",
    "hoc/test_gabor.py",
    "hoc/test_adaptive.py",
    "svm/test_distances.py",
    "boosting/test_stumps.py",
    "classification/test_codes.py",
    "detection/test_scanning.py",
    "detection/test_learning.py",
    "io/test_luma.py",
]
VECTOR_INSTRUCTIONS = r"""
import platform, re, numpy as np
from edgewise import hog
from edgewise.classification import codes
from edgewise.detection import layers
from edgewise.hoc import gabor
from edgewise.hoc.adaptive import encoding
from edgewise.svm import distances

assert platform.machine() == "aarch64"
image, square = np.zeros((64, 64), np.uint8), np.zeros((64, 64), np.float32)
gabor.edge_energy(image), hog.hog_batch(image[None]), distances.chi2_distances(image)
encoding._multiply(square, square, square.copy())
flat, places = square.ravel(), np.arange(8, dtype=np.uint64)
layers._multiply(flat, places, places, flat, 32, flat.copy())
codes.add_products(image.view(np.int8), image.view(np.int8), 0, 64, np.zeros((64, 64)))
floats = gabor._filter, hog._pool_down, distances._reciprocal_sums
for kernel in *floats, encoding._multiply, layers._multiply, codes.add_products:
    (code,) = kernel.inspect_asm().values()
    vector = r"sdot\s+v" if kernel is codes.add_products else r"fml[as]\s+v\d+\.4s"
    print(len(re.findall(vector, code)), len(re.findall(r"fmadd\s+s\d", code)))
"""
# Under qemu, LLVM reads the host's /proc/cpuinfo and falls back to the oldest Arm.
CPU = {"NUMBA_CPU_NAME": "neoverse-n1", "NUMBA_CPU_FEATURES": "+dotprod"}


def on_arm(*arguments, **settings):
    command = [*shlex.split(os.environ["EDGEWISE_ARM_PYTHON"]), *arguments]
    done = subprocess.run(
        command, cwd=ROOT, env=os.environ | CPU | settings, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_hot_loops_multiply_and_add_in_arm_vectors(tmp_path):
    # A cached kernel keeps no assembly text.
    counts = on_arm("-c", VECTOR_INSTRUCTIONS, NUMBA_CACHE_DIR=str(tmp_path)).splitlines()
    assert len(counts) == 6
    for vector, scalar in (map(int, line.split()) for line in counts):
        assert vector > 0 == scalar


@pytest.mark.parametrize("name", KERNEL_TESTS)
def test_the_kernels_tests_pass_on_arm(name):
    on_arm("-m", "pytest", "-q", f"tests/{name}")

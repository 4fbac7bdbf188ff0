"""The kernels on 64-bit Arm, under qemu. docs/development.md says how to get such a Python."""

import os
import shlex
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.opt_in

ROOT = Path(__file__).parents[2]
KERNEL_TESTS = ["runtime/test_simd.py", "test_hog.py", "hoc/test_gabor.py", "svm/test_distances.py"]
VECTOR_INSTRUCTIONS = """
import platform, re, numpy as np
from edgewise import hog
from edgewise.hoc import gabor
from edgewise.svm import distances

assert platform.machine() == "aarch64"
image = np.zeros((64, 64), np.uint8)
gabor.edge_energy(image), hog.hog_batch(image[None]), distances.chi2_distances(image)
for kernel in gabor._filter, hog._pool_down, distances._reciprocal_sums:
    (code,) = kernel.inspect_asm().values()
    print(len(re.findall(r"fml[as]\\s+v\\d+\\.4s", code)), len(re.findall(r"fmadd\\s+s\\d", code)))
"""


def on_arm(*arguments, **settings):
    command = [*shlex.split(os.environ["EDGEWISE_ARM_PYTHON"]), *arguments]
    done = subprocess.run(
        command, cwd=ROOT, env=os.environ | settings, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_hot_loops_multiply_and_add_in_arm_vectors(tmp_path):
    # A cached kernel keeps no assembly text.
    counts = on_arm("-c", VECTOR_INSTRUCTIONS, NUMBA_CACHE_DIR=str(tmp_path)).splitlines()
    assert len(counts) == 3
    for vector, scalar in (map(int, line.split()) for line in counts):
        assert vector > 0 == scalar


def test_the_kernels_tests_pass_on_arm():
    on_arm("-m", "pytest", "-q", *(f"tests/{name}" for name in KERNEL_TESTS))

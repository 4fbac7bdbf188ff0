from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from edgewise.descriptors import cache
from edgewise.descriptors.cache import ImageCache, describe_files
from edgewise.hoc.descriptor import HoCDescriptor
from edgewise.hoc.parts import Parts


@pytest.fixture
def paths(tmp_path):
    paths = [tmp_path / f"{number}.png" for number in range(3)]
    for number, path in enumerate(paths):
        Image.fromarray(np.random.default_rng(number).integers(0, 255, (40, 40), "uint8")).save(
            path
        )
    return paths


@pytest.fixture
def described(paths, tmp_path, caplog):
    """Describe the images, check the rows, and count those that were not cached."""
    caplog.set_level("INFO", "edgewise")

    def count(library=None, **settings):
        descriptor = HoCDescriptor(library or Parts.default(), long_side=40, **settings)
        rows = describe_files(paths, descriptor, tmp_path / "cache")
        assert np.array_equal(rows, [descriptor.describe(np.array(Image.open(p))) for p in paths])
        return caplog.records[-1].args[0]

    assert count() == 3
    return count


def test_the_key_is_the_bytes_not_the_name(described, paths):
    paths[0] = paths[0].rename(paths[0].with_name("renamed.png"))
    assert described() == 0
    Image.new("L", (40, 40)).save(paths[1])
    assert described() == 1


def test_settings_library_and_code_are_in_the_key(described, monkeypatch):
    assert described(gate=0.2) == 3
    library = Parts.default()
    assert described(replace(library, tolerances=library.tolerances**2)) == 3
    assert described() == 0
    real = cache.code_digest
    monkeypatch.setattr(cache, "code_digest", lambda f: "new" if "hoc" in f.parts else real(f))
    assert described() == 3


def test_damaged_entries_are_recomputed(described, tmp_path):
    first, second, third = tmp_path.glob("cache/*/*/*")
    whole = third.read_bytes()
    first.write_bytes(b"")
    second.write_bytes(whole)  # sound, but another image's
    third.write_bytes(whole[:99] + bytes([whole[99] ^ 1]) + whole[100:])
    assert described() == 3
    assert described() == 0


def test_concurrent_jobs_see_only_whole_values(tmp_path):
    def job(_):
        shared = ImageCache(tmp_path, "toy", None)
        images = [bytes([number]) for number in range(40)]
        return all(shared.get(i, lambda i=i: i * 50_000) == i * 50_000 for i in images)

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(job, range(6)))
    assert len(list(tmp_path.glob("*/*/*"))) == 40

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from edgewise.descriptors import describing
from edgewise.descriptors.cache import ImageCache, key_of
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
        rows = describing.describe_all([descriptor], paths, cache=tmp_path / "cache")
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
    real = describing.code_digest

    def with_hoc_edited(*files):
        return "new" if any("hoc" in file.parts for file in files) else real(*files)

    monkeypatch.setattr(describing, "code_digest", with_hoc_edited)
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
        for image in (bytes([number]) for number in range(40)):
            assert shared.get(key_of(image)) in (None, image * 50_000)
            shared.put(key_of(image), image * 50_000)
            assert shared.get(key_of(image)) == image * 50_000
        return True

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(job, range(6)))
    assert len(list(tmp_path.glob("*/*/*"))) == 40


def test_an_unwritable_cache_blames_no_image(paths, tmp_path, caplog):
    (tmp_path / "taken").touch()
    hoc = [HoCDescriptor.default(long_side=40)]
    (batch,) = describing.describe(hoc, paths, skip=True, cache=tmp_path / "taken")
    assert np.array_equal(batch.rows, describing.describe_all(hoc, paths))
    assert [record.message[:24] for record in caplog.records] == ["Going on without caching"]

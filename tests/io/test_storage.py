import json
import zipfile

import numpy as np
import pytest

from edgewise.errors import InputError
from edgewise.io import storage
from edgewise.io.files import atomic_path, check_writable

STATE = {"names": ["NA", "猫"], "nested": [{"weights": np.arange(50, dtype=np.float16)}]}


@pytest.fixture
def stored(tmp_path):
    storage.save(tmp_path / "a.edgewise", "thing", STATE)
    return tmp_path / "a.edgewise"


def test_a_state_comes_back_whole(stored):
    np.testing.assert_equal(storage.load(stored, "thing"), STATE)
    assert storage.kind_of(stored) == "thing"
    with pytest.raises(InputError, match="holds a thing, not a library"):
        storage.load(stored, "library")


def test_a_file_is_replaced_only_on_request(stored):
    with pytest.raises(InputError, match="exists"):
        storage.save(stored, "other", {})
    assert storage.kind_of(stored) == "thing"
    storage.save(stored, "other", {}, overwrite=True)
    assert storage.kind_of(stored) == "other"


def test_writing_through_a_link_keeps_the_link(stored):
    link = stored.with_name("latest")
    link.symlink_to(stored)
    storage.save(link, "other", {}, overwrite=True)
    assert link.is_symlink() and storage.kind_of(stored) == "other"


def test_a_failed_write_leaves_the_old_file_and_nothing_else(stored):
    with pytest.raises(KeyboardInterrupt), atomic_path(stored) as partial:
        partial.write_text("half")
        raise KeyboardInterrupt
    assert list(stored.parent.iterdir()) == [stored] and storage.kind_of(stored) == "thing"


def test_outputs_that_cannot_be_written_are_refused_beforehand(stored):
    for path in (stored.parent, stored / "below a file"):
        with pytest.raises(InputError, match="folder"):
            check_writable(path, overwrite=True)


def test_damage_is_refused_or_harmless(stored):
    content = stored.read_bytes()
    for place in range(0, len(content), 3):
        stored.write_bytes(content[:place])
        with pytest.raises(InputError, match="cut off"):
            storage.load(stored, "thing")
        stored.write_bytes(content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :])
        try:
            np.testing.assert_equal(storage.load(stored, "thing"), STATE)
        except InputError as error:
            assert "damaged" in str(error)


def test_newer_files_and_pickles_are_refused(tmp_path):
    path = tmp_path / "a.npz"
    for version, message in [(storage.FORMAT_VERSION + 1, "Upgrade"), (1, "not an edgewise")]:
        np.savez(path, array0=np.array([{}], object))
        header = {"version": version, "kind": "thing", "state": {"$array": "array0"}}
        with zipfile.ZipFile(path, "a") as archive:
            archive.writestr("edgewise.json", json.dumps(header))
        with pytest.raises(InputError, match=message):
            storage.load(path, "thing")

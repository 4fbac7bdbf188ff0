import os

import numpy as np
import pytest
from PIL import Image

from edgewise.errors import InputError
from edgewise.io.folders import check_classes, expand_folders, list_classes, list_images


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (2, 2)).save(root / name, format="PNG")
    return [root / name for name in names]


def test_junk_is_skipped_and_counted_and_never_a_class(tmp_path, caplog):
    images = make(tmp_path, "a/1.JPG", "b/1.jpeg")
    make(tmp_path, "a/._1.jpg", "a/.ipynb_checkpoints/1.png", "__MACOSX/a/1.png", ".git/x.png")
    for name in (".DS_Store", "README", "b/Thumbs.db", "b/1.xml"):
        (tmp_path / name).write_text("junk")
    os.mkfifo(tmp_path / "a/pipe.png")
    with caplog.at_level("INFO", "edgewise"):
        found = list_classes(tmp_path)
    assert (found.paths, found.labels.tolist(), found.classes) == (images, [0, 1], ["a", "b"])
    assert "Skipped 9 item" in caplog.text


def test_subfolders_links_and_odd_names_are_read(tmp_path):
    root = tmp_path / "Bob's data"
    names = ['007/a "b", c.png', "007/deep/er/no suffix", "=1+1/猫.png", "NA/photo.2024"]
    images = make(root, *names)
    make(tmp_path, "elsewhere/1.png")
    (root / "linked").symlink_to(tmp_path / "elsewhere")
    (root / "007/deep/loop").symlink_to(root)
    found = list_classes(root)
    assert found.paths == [*images, root / "linked/1.png"] == list_images(root)
    assert found.classes == ["007", "=1+1", "NA", "linked"]


def test_pictures_we_cannot_read_are_listed_so_that_they_get_named(tmp_path):
    (tmp_path / "a.HEIC").write_bytes(b"x")
    (tmp_path / "b.jpg").touch()
    (tmp_path / "c.jpg").symlink_to(tmp_path / "gone")
    assert [path.name for path in list_images(tmp_path)] == ["a.HEIC", "b.jpg", "c.jpg"]


def test_an_image_in_no_class_is_pointed_out(tmp_path, caplog):
    make(tmp_path, "a/1.png", "loose.png")
    assert len(list_classes(tmp_path).paths) == 1
    assert "loose.png" in caplog.text


def test_files_keep_their_order_and_folders_expand(tmp_path):
    z, second, first = make(tmp_path, "z.png", "a/2.png", "a/1.png")
    assert expand_folders([z, tmp_path / "a"]) == [z, first, second]


def test_folders_that_cannot_be_used_say_why(tmp_path):
    with pytest.raises(InputError, match="missing"):
        list_classes(tmp_path / "missing")
    with pytest.raises(InputError, match="no images"):
        list_images(tmp_path)
    make(tmp_path, "1.png")
    with pytest.raises(InputError, match="no subfolders"):
        list_classes(tmp_path)
    (tmp_path / "hollow").mkdir()
    with pytest.raises(InputError, match="hollow"):
        list_classes(tmp_path)


def test_too_few_classes_or_images_are_named():
    with pytest.raises(InputError, match="only"):
        check_classes(np.array([0, 0]), ["only"])
    with pytest.raises(InputError, match="'rare' has 1"):
        check_classes(np.array([0, 0, 1]), ["common", "rare"])

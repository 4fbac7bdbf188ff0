from pathlib import Path

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from sklearn.datasets import load_digits

from edgewise.errors import InputError
from edgewise.evaluation import keypoints
from edgewise.evaluation.groups import (
    SKETCH_SIZE,
    digests_of,
    find_groups,
    from_digests,
    group_summary,
    merge_groups,
    near_copies,
    patch_groups,
    signature,
    sketches,
)
from tests.boosting.reference import faces
from tests.copies import KINDS, copy_of, cropped, flipped, noisy, resaved, scenery
from tests.pictures import shapes


def signed(images):
    return np.stack([signature(image) for image in images])


@pytest.fixture(scope="module")
def originals():
    return scenery(30)


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_copy_joins_its_original_and_no_other(originals, kind):
    rng = np.random.default_rng(0)
    first, second = signed(originals), signed(copy_of(image, kind, rng) for image in originals)
    groups = find_groups(np.vstack([first, second]), rng.integers(0, 2, 60)).reshape(2, 30)
    assert len(set(groups[0])) == 30
    assert (groups[0] == groups[1]).sum() >= 26
    named = near_copies(second, sketches(first[:20], groups[0, :20]))
    assert named[:20].sum() >= (13 if kind is cropped else 16) and not named[20:].any()


def test_neither_order_nor_threads_change_groups_or_sketches(originals):
    rng = np.random.default_rng(0)
    rows = signed([*originals, *originals[:3], *(copy_of(x, KINDS[-1], rng) for x in originals)])
    labels, order = rng.integers(0, 3, len(rows)), rng.permutation(len(rows))
    groups = find_groups(rows, labels)
    np.testing.assert_array_equal(find_groups(rows[order], labels[order], threads=2), groups[order])
    np.testing.assert_array_equal(sketches(rows[order], groups[order]), sketches(rows, groups))


def test_the_tree_finds_what_a_full_search_finds(originals, monkeypatch):
    rng = np.random.default_rng(0)
    rows = signed(
        [*originals, *(copy_of(copy_of(x, flipped, rng), resaved, rng) for x in originals)]
    )
    whole = find_groups(rows)
    monkeypatch.setattr(keypoints, "_LEAF", 40)
    assert whole.max() == 29 and list(find_groups(rows)) == list(whole)


def test_the_frames_of_a_pan_are_one_group_though_its_ends_share_nothing():
    wide = scenery(4, (64, 200))
    frames = [scene[:, left : left + 64] for scene in wide for left in range(0, 120, 6)]
    groups = find_groups(signed(frames), np.repeat([0, 1], 40)).reshape(4, 20)
    assert (groups == groups[:, :1]).all() and len(set(groups[:, 0])) == 4


def test_a_video_is_one_group_though_the_camera_rests_between_moves():
    rng = np.random.default_rng(0)
    rests = [scene[:, left : left + 72] for scene in scenery(3) for left in (0, 8)]
    frames = [copy_of(rest, noisy, rng) for rest in rests for _ in range(14)]
    assert find_groups(signed(frames)).max() == 2


@pytest.mark.parametrize("cameras, labelled", [(1, True), (1, False), (2, True)])
def test_a_fixed_camera_is_no_group_but_copies_of_its_images_are(cameras, labelled):
    rng = np.random.default_rng(0)
    images = [scenery(1, seed=number % cameras)[0] for number in range(40)]
    for image, (y, x) in zip(images, rng.integers(4, 60, (40, 2)), strict=True):
        image[y : y + 16, x : x + 16] = 255 * gaussian_filter(rng.random((16, 16, 1)), 2).round()
    images += [copy_of(image, flipped, rng) for image in images[:10]]
    groups = find_groups(signed(images), np.arange(50) // 2 % 2 if labelled else None)
    assert len(set(groups[:40])) >= 38 and (groups[:10] == groups[40:]).sum() >= 9


def test_a_class_of_one_image_saved_again_is_one_group(originals):
    again = [copy_of(originals[0], kind, np.random.default_rng(0)) for kind in (resaved, flipped)]
    groups = find_groups(signed([*again, *originals[:6]]), [0, 0, 0, 1, 1, 1, 1, 1])
    assert len(set(groups[:3])) == 1 and groups.max() == 5


def test_distinct_images_of_uniform_classes_stay_apart():
    digits = load_digits()
    small = (15 * digits.images[:200]).astype(np.uint8), digits.target[:200]
    for images, labels in small, shapes(20), shapes(4), shapes(10, names=("left", "right")):
        assert find_groups(signed(images), labels).max() + 1 >= 0.9 * len(labels)


@pytest.mark.parametrize("shape", [(1, 1), (2, 3, 3), (3000, 20), (50, 50, 3)])
def test_blank_tiny_and_lone_images_are_grouped(shape):
    rows = signed([np.full(shape, level, np.uint8) for level in (0, 255, 0)])
    groups = find_groups(rows)
    assert groups[0] == groups[2] != groups[1]
    assert list(near_copies(rows, sketches(rows[:1], groups[:1]))) == [True, False, True]
    assert list(find_groups(rows[:1])) == [0] and not len(find_groups([]))


def test_a_sketch_does_not_tell_where_anything_lay(originals):
    turned = [np.rot90(image, 2) for image in originals[:3]]
    for pair in zip(originals, turned, strict=False):
        rows = [sketches(signed([image]), [0])[0, 12:].view(np.int8) for image in pair]
        first, second = (np.sort(row.reshape(len(keypoints.INDEXED), -1), axis=0) for row in rows)
        np.testing.assert_allclose(first, second, atol=2)


def test_new_drawings_of_a_shape_are_not_named_but_mirrored_ones_are():
    (images, labels), (new, new_labels) = shapes(4), shapes(2, seed=1)
    stored = sketches(signed(images), find_groups(signed(images), labels))
    assert not near_copies(signed(new), stored).any()
    assert near_copies(signed(image[:, ::-1] for image in images), stored).all()
    assert find_groups(signed(new), new_labels).max() == 5


def test_a_digest_alone_matches_exact_copies_only(originals):
    grey = originals[0][..., 0]
    stored = from_digests(digests_of(signed([grey])))
    rows = signed([grey, np.dstack([grey] * 3), grey[:, ::-1]])
    assert list(near_copies(rows, stored)) == [True, True, False]


def test_damaged_sketches_match_nothing(originals):
    stored = np.random.default_rng(0).integers(0, 256, (50, SKETCH_SIZE), np.uint8)
    assert not near_copies(signed(originals), stored).any()


def test_roboflow_names_join_files_unless_many_originals_shared_one(originals):
    stems = ["a/1", "a/1", "b/1", "b/1", "a/2", *["a/image"] * 9]
    paths = [f"{stem}_jpg.rf.{number:032x}.jpg" for number, stem in enumerate(stems)]
    groups = find_groups(signed(originals[:14]), paths=paths)
    assert groups[0] == groups[1] != groups[2] == groups[3] and groups.max() == 11


@pytest.mark.parametrize(
    "layout, count",
    [
        ("set/{label}/object{five}/{n}.png", 10),
        ("set/{label}/object{five}/view{n}/image.png", 10),
        ("set/{label}/batch{four}/{n}.png", 30),
        ("set/{label}-{five}/{n}.png", 30),
    ],
)
def test_subfolders_are_objects_where_a_class_has_five(originals, layout, count):
    labels = np.arange(30) // 15
    paths = [layout.format(label=labels[n], five=n % 5, four=n % 4, n=n) for n in range(30)]
    assert find_groups(signed(originals), labels, paths).max() + 1 == count


def test_given_groups_join_the_found_ones():
    found = np.array([0, 0, 1, 2, 3, 4, 5])
    merged = merge_groups(found, ["a", "b", "b", None, None, np.nan, np.nan])
    assert list(merged) == [0, 0, 0, 1, 2, 3, 4]
    assert "7 images form 5 groups" in group_summary(merged)
    with pytest.raises(InputError, match="each of the 7 images"):
        merge_groups(found, [1, 2])


def test_relit_and_mirrored_faces_are_one_group():
    patches, positive = faces()
    patches = np.concatenate([patches, patches[:, :, ::-1] // 2 + 9])
    first, second = patch_groups(patches, np.tile(positive, 2)).reshape(2, -1)
    assert ((first == second) == positive).all() and len(set(first[positive])) > 50


def test_sketches_that_models_have_stored_still_match(originals):
    stored = np.load(Path(__file__).with_name("sketches-v2.npy"))  # Never make this file again.
    mirrored = signed(image[:, ::-1] for image in originals[:5])
    assert list(near_copies(mirrored, stored)) == [True] * 3 + [False] * 2

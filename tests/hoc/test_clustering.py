import numpy as np
import pytest

from edgewise.errors import InputError
from edgewise.hoc.cells import scales
from edgewise.hoc.clustering import CODEBOOK_SETTINGS, learn_vocabulary
from edgewise.hoc.extended import ExtendedDescriptor
from edgewise.hoc.inference import PartFinder
from edgewise.hoc.neighbourhoods import embed, neighbourhoods
from edgewise.hoc.parts import Parts
from edgewise.hoc.vocabulary import Vocabulary
from tests.hoc import reference


def learn(images, threads=1):
    return learn_vocabulary(images, Parts.default(), 64, 2000, threads)


@pytest.fixture(scope="module")
def vocabulary():
    return learn(reference.crops())


def test_the_images_decide_the_vocabulary_and_the_threads_do_not(vocabulary, tmp_path):
    learn(reference.crops(), threads=3).save(tmp_path / "words")
    stored = Vocabulary.load(tmp_path / "words")
    np.testing.assert_equal(stored.to_state(), vocabulary.to_state())
    assert stored.agrees_with(vocabulary)
    assert not learn(reference.crops(seed=1)).agrees_with(vocabulary)
    assert not vocabulary.only("energy").agrees_with(vocabulary)


def test_words_sit_amid_the_points_that_describing_makes(vocabulary):
    book, finder = vocabulary.codebooks["gradients"], PartFinder(vocabulary.library)
    levels = [scale for image in reference.crops() for scale in scales(image, 64, finder)]
    found = [neighbourhoods(scale.evidence("gradients"), book.side, 1) for scale in levels]
    points = np.concatenate([embed(each, book.projection, book.origin) for each in found])
    distances = ((points[:, None] - book.words) ** 2).sum(axis=2)
    assert distances.min(axis=1).mean() == pytest.approx(
        book.variances.sum(axis=1).mean(), rel=0.15
    )
    assert len(np.unique(distances.argmin(axis=1))) == len(book.words)


def test_the_shipped_vocabulary_follows_the_recipes_and_holds_the_shipped_library():
    shipped = Vocabulary.default()
    assert shipped.library.agrees_with(Parts.default())
    assert {
        kind: (*book.words.shape[::-1], book.side, tuple(book.strides), book.faint, book.weight)
        for kind, book in shipped.codebooks.items()
    } == {kind: settings[1:] for kind, settings in CODEBOOK_SETTINGS.items()}


def test_grey_images_teach_a_vocabulary_that_takes_colour():
    descriptor = ExtendedDescriptor(learn(reference.crops()[::4]), 64)
    assert np.linalg.norm(descriptor.describe(reference.crops()[1])) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("images", [[], [np.zeros((64, 64), np.uint8)]])
def test_images_with_nothing_to_learn_are_refused(images):
    with pytest.raises(InputError, match="images"):
        learn(images)

from dataclasses import replace

import numpy as np

from edgewise.boosting.settings import EXTENDED
from edgewise.reproduction.experiments.cof_ablation import ablation, validation_mask
from tests.boosting.reference import faces


def test_near_duplicates_and_mirror_images_stay_on_one_side():
    patches, positive = faces()
    patches = np.concatenate([patches, patches[:, :, ::-1] // 2 + 9])
    held = validation_mask(patches, np.tile(positive, 2), np.random.default_rng(0)).reshape(
        2, 2, 100
    )
    np.testing.assert_array_equal(held[0, 0], held[1, 0])
    assert 0.15 < held[:, 0].mean() <= 0.25
    assert 0.2 < held[:, 1].mean() <= 0.25


def test_the_table_runs_from_the_paper_to_the_extended_recipe():
    table = ablation(*faces(), replace(EXTENDED, rounds=12, copies=3))
    assert table["step"].iloc[0] == "the paper's COF"
    assert table["step"].iloc[-1].endswith("extended")
    assert (table["auc"] > 0.85).all()
    assert table["shifted_auc"].mean() < table["auc"].mean()

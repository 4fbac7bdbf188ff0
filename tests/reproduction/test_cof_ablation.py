from dataclasses import replace

from edgewise.boosting.settings import EXTENDED
from edgewise.reproduction.experiments.cof_ablation import ablation
from tests.boosting.reference import faces


def test_the_table_runs_from_the_paper_to_the_extended_recipe():
    table = ablation(*faces(), replace(EXTENDED, rounds=12, copies=3))
    assert table["step"].iloc[0] == "the paper's COF"
    assert table["step"].iloc[-1].endswith("extended")
    assert (table["auc"] > 0.85).all()
    assert table["shifted_auc"].mean() < table["auc"].mean()

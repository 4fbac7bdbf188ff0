import re
import shutil
import subprocess

import pandas as pd
import pytest

from edgewise import BoostedClassifier
from edgewise.reproduction.datasets.patches import Patches
from edgewise.reproduction.report.contents import CONTENTS
from tests.workflow.checkout import Checkout

pytestmark = pytest.mark.xdist_group("smoke")


def read(smoke, name):
    return pd.read_csv(smoke.results / "tables" / f"{name}.csv")


def test_accuracy_table_has_a_row_for_each_split_and_beats_chance(smoke):
    rows = read(smoke, "caltech101")
    assert list(rows) == ["descriptor", "kernel", "train_per_class", "split", "accuracy"]
    assert len(rows) == len(rows.drop_duplicates(list(rows)[:4])) == 3 * 2 * 2 * 2
    assert set(rows["descriptor"]) == {"hog", "hoc", "hoc+hog"}
    assert rows.query("train_per_class == 6")["accuracy"].mean() > 2 * 100 / 6


def test_error_table_has_both_protocols_and_beats_chance(smoke):
    rows = read(smoke, "cbcl")
    assert list(rows) == [
        "protocol",
        "features",
        "rounds",
        "split",
        "fp_at_tp99",
        "fn_at_tn99",
        "auc",
    ]
    assert rows["protocol"].value_counts().to_dict() == {"paper": 8, "official": 4}
    assert rows["auc"].between(0.8, 1).all()


def test_extended_tables_have_the_same_columns(smoke):
    for name, method in [("caltech101", "descriptor"), ("cbcl", "features")]:
        extended = read(smoke, f"{name}_extended")
        assert list(extended) == list(read(smoke, name))
        assert set(extended[method]) == {"extended"}


def test_the_evidence_answers_each_question_with_an_interval(smoke):
    answers = read(smoke, "evidence")
    assert answers["question"].nunique() == 5
    assert answers["estimate"].between(answers["low"], answers["high"]).all()
    assert list(read(smoke, "cbcl_evidence")) == list(read(smoke, "cbcl"))


def test_the_stored_models_and_predictions_give_the_tables(smoke):
    model = BoostedClassifier.load(next(smoke.results.glob("work/faces/cof*/paper/*/*-0.edgewise")))
    pixels = Patches.load(smoke.results / "resources/datasets/demo-cbcl.npz").pixels
    scores = read(smoke, "cbcl_predictions").query("protocol == 'paper' and split == 0")
    assert model.decision_function(pixels[scores["patch"]]) == pytest.approx(
        scores["cof"], abs=1e-4
    )
    images = read(smoke, "caltech101_predictions")
    rows = read(smoke, "caltech101").query("descriptor == 'hog' and kernel == 'linear'")
    expected = rows.query("train_per_class == 6")["accuracy"].mean()
    assert 100 * (images["true"] == images["hog linear"]).mean() == pytest.approx(expected)


def test_the_detector_finds_the_demo_objects(smoke):
    assert read(smoke, "uiuc")["recall_at_equal_error"].item() >= 75


def test_demo_results_cannot_pass_for_the_papers(smoke):
    assert [path.name for path in smoke.results.parent.iterdir()] == ["smoke"]
    assert set(read(smoke, "claims")["verdict"]) == {"not tested"}
    for page in [*smoke.results.glob("tables/*.md"), smoke.results / "report.html"]:
        assert "DEMO DATA" in page.read_text()


def test_report_is_whole_and_self_contained(smoke):
    page = (smoke.results / "report.html").read_text()
    figures = [name for contents in CONTENTS.values() for name in contents.figures]
    assert page.count('src="data:image/png;base64,') == len(figures) + 2  # and the claims
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    assert all(f"tables/{name}.csv" in page for part in CONTENTS.values() for name in part.tables)
    assert all((smoke.results / "figures" / f"{name}.pdf").exists() for name in figures)
    assert "<td>categorization</td>" in page.partition("Time per stage</h2>")[2]
    assert "72 images, sha256" in page


def test_snakemakes_own_report_builds(smoke):
    smoke.run("--report", "snakemake.html")
    assert "accuracy.png" in (smoke.root / "snakemake.html").read_text()


def test_a_cluster_gives_the_same_tables(smoke):
    before = smoke.tables("caltech101")
    smoke.run(
        "results/smoke/tables/caltech101.csv",
        "--executor=cluster-generic",
        "--cluster-generic-submit-cmd=bash -c 'bash \"$0\" >/dev/null 2>&1 & echo $!'",
        "--jobs=2",
        "--seconds-between-status-checks=1",
        "--forcerun=results/smoke/work/categorization/caltech101.json",
    )
    assert smoke.tables("caltech101") == before
    assert smoke.pending() == set()  # Snakemake sees that the table's content is the same.


def test_jobs_are_handed_nothing_that_an_older_python_cannot_unpickle(smoke):
    """Under conda they run in 3.11, which does not know the Path of 3.13."""
    scripts = list(smoke.root.glob(".snakemake/scripts/*.py"))
    assert len(scripts) > 30
    assert not [s.name for s in scripts if "pathlib" in s.read_text().partition("preamble end")[0]]


def test_the_workflow_runs_as_a_module_of_another(smoke, tmp_path):
    """As snakedeploy sets it up: with a config that lacks our defaults, and without our profile."""
    user = Checkout(tmp_path)
    shutil.rmtree(user.root / "workflow")
    (user.root / "profiles").unlink()
    (user.root / "Snakefile").write_text(
        'configfile: "config/smoke.yaml"\n'
        f"module edgewise:\n    snakefile: {str(smoke.root / 'workflow/Snakefile')!r}\n"
        "    config: config\n"
        "use rule * from edgewise\n"
    )
    assert {"report/report", "detection/train"} <= user.pending(files=())
    shutil.copytree(smoke.results, user.results)
    (user.results / "tables/cbcl.csv").unlink()
    user.run("faces", files=())
    assert user.tables("cbcl") == smoke.tables("cbcl")


@pytest.mark.opt_in
def test_both_reports_show_in_chromium(smoke, tmp_path):
    smoke.run("--report", "snakemake.html")
    flags = "--headless --no-sandbox --disable-background-networking --disable-component-update"
    for page, text in [("results/smoke/report.html", "Provenance"), ("snakemake.html", "Claims")]:
        command = [shutil.which("chromium"), *flags.split(), f"--user-data-dir={tmp_path}"]
        command += ["--virtual-time-budget=5000", "--dump-dom", (smoke.root / page).as_uri()]
        shown = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        assert f">{text}<" in re.sub(r"<script.*?</script>", "", shown, flags=re.S)

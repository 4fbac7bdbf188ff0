"""A change reruns what depends on it, and nothing else."""

import os
import shutil

import pytest

from tests.workflow.checkout import PAPERS_ONLY, ROOT

pytestmark = pytest.mark.xdist_group("smoke")

TABLE = "categorization/caltech101-table"
REPORTING = {"report/claims", "report/claims-hoc", "report/claims-cof", "report/report"}
AFTER_CLASSIFYING = {TABLE, "figures/accuracy"} | REPORTING
HOC = "hoc-12-128-2x6"


def classifying(methods, splits="0-2"):
    return {f"categorization/caltech101-{method}-{splits}" for method in methods}


def stages(jobs):
    return {job.split("/")[0] for job in jobs}


def pending_after_edit(smoke, tmp_path, edits):
    shutil.copytree(ROOT / "src", tmp_path / "src")
    for folder in ("config", "workflow"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    for name, addition in edits.items():
        with (tmp_path / "src" / "edgewise" / name).open("a") as file:
            file.write(addition)
    return smoke.pending(env={"PYTHONPATH": str(tmp_path / "src")})


def test_a_second_run_has_nothing_to_do_wherever_the_archives_are(smoke):
    assert smoke.pending(config=["archives=elsewhere"]) == set()


def test_the_same_values_typed_another_way_rerun_nothing(smoke):
    typed = ["hoc={gate: 1e-1, partitions: [2x6]}", "categorization={train_per_class: [6, 3]}"]
    assert smoke.pending(config=typed) <= {"report/report"}  # It prints the config.


def test_changing_c_leaves_features_and_boosting_alone(smoke):
    pending = smoke.pending(config=[PAPERS_ONLY, "categorization={C: 1}"])
    assert pending == classifying(["hog", HOC, f"{HOC}+hog"]) | AFTER_CLASSIFYING


def test_the_hoc_ablation_follows_c(smoke):
    assert "extended/ablation-hoc" in smoke.pending("extended", config=["categorization={C: 1}"])


def test_another_split_keeps_the_earlier_ones(smoke):
    pending = smoke.pending(config=[PAPERS_ONLY, "categorization={splits: 3}", "faces={splits: 3}"])
    faces = {"faces/haar-200-paper-2-3", "faces/cof-200-2-paper-2-3"}
    assert pending == (
        classifying(["hog", HOC, f"{HOC}+hog"], "2-3")
        | AFTER_CLASSIFYING
        | faces
        | {"faces/table", "figures/faces"}
    )


def test_fewer_splits_rerun_none(smoke):
    assert smoke.pending("categorization", config=["categorization={splits: 1}"]) == {TABLE}


def test_two_settings_swapping_values_rerun_hoc_but_not_hog(smoke):
    pending = smoke.pending(config=[PAPERS_ONLY, "hoc={gate: 0.25, covariance_scale: 0.1}"])
    assert pending == (
        {f"features/caltech101-{HOC}-0", f"categorization/caltech101-{HOC}-pairwise"}
        | {"figures/parts"}
        | classifying([HOC, f"{HOC}+hog"])
        | AFTER_CLASSIFYING
    )


def test_changing_b_leaves_haar_alone(smoke):
    pending = smoke.pending("faces", config=["faces={orientations: 4}"])
    assert pending == {"faces/cof-200-4-paper-0-2", "faces/cof-200-4-official-0-1", "faces/table"}


def test_editing_the_stump_search_leaves_caltech_alone(smoke, tmp_path):
    pending = pending_after_edit(smoke, tmp_path, {"boosting/stumps.py": "EDITED = True\n"})
    assert {"faces/cof-200-2-paper-0-2", "faces/haar-200-official-0-1", "faces/table"} <= pending
    assert not stages(pending) & {"datasets", "library", "features", "categorization"}


def test_editing_the_gabor_layer_leaves_hog_and_boosting_alone(smoke, tmp_path):
    pending = pending_after_edit(smoke, tmp_path, {"hoc/gabor.py": "EDITED = True\n"})
    assert {"library/12", f"features/caltech101-{HOC}-0", TABLE} <= pending
    assert not stages(pending) & {"datasets", "faces", "detection"}
    assert not [job for job in pending if "-hog" in job]


def test_comments_rerun_nothing(smoke, tmp_path):
    with (smoke.root / "workflow/scripts/boost.py").open("a") as script:
        script.write("# A remark.\n")
    edits = dict.fromkeys(["boosting/stumps.py", "io/images.py"], "\n\n# A remark.\n")
    assert pending_after_edit(smoke, tmp_path, edits) == set()


@pytest.fixture
def copy(smoke, checkout):
    """A second clone, with a copy of the results and none of Snakemake's own records."""
    shutil.copytree(smoke.results, checkout.results)
    return checkout


def test_a_moved_folder_reruns_what_depends_on_a_setting_and_reports_it(smoke, copy):
    moved = copy.root.parent / "moved"
    shutil.move(copy.results, moved)
    copy.results.mkdir()
    shutil.move(moved / "resources", copy.results)
    copy.results = moved
    config = [f"results={moved}", "experiments=categorization"]
    settings = "categorization={C: 0.001, methods: [hog]}"
    pending = copy.pending("categorization", config=[*config, settings])
    assert classifying(["hog"]) | {TABLE} <= pending
    copy.run(config=[*config, settings])
    rows = copy.tables("caltech101")["caltech101.csv"].splitlines()
    assert not set(rows) <= set(smoke.tables("caltech101")["caltech101.csv"].splitlines())
    assert "C: [0.001]" in (moved / "report.html").read_text().partition("Settings of classify")[2]


def test_an_absolute_path_names_the_same_results(smoke):
    config = [f"results={smoke.results}"]
    assert smoke.pending("categorization", "faces", config=config) == set()
    assert {TABLE, "faces/table"} <= smoke.pending(config=[*config, "seed=1"])


def test_a_result_is_stale_if_its_input_was_remade_whatever_the_files_times(copy):
    config = ["faces={rounds: [4, 10]}"]
    copy.run("faces", "--until=boost", config=config)
    for file in copy.results.rglob("*"):
        os.utime(file, (1, 1))
    assert copy.pending("faces", config=config) == {"faces/table"}


def test_deleted_outputs_are_made_again_and_work_files_are_not(smoke, tmp_path):
    names = ["figures/roc.pdf", "tables/caltech101.md", "work/pairwise"]
    for number, name in enumerate(names):
        shutil.move(smoke.results / name, tmp_path / str(number))
    try:
        pending = smoke.pending(config=[PAPERS_ONLY])
    finally:
        for number, name in enumerate(names):
            shutil.move(tmp_path / str(number), smoke.results / name)
    assert pending == AFTER_CLASSIFYING | {"figures/faces"}


def test_touching_accepts_results_as_they_are(copy):
    copy.run("faces", "--touch", config=["seed=1"])
    assert copy.pending("faces", config=["seed=1"]) == set()


def test_results_without_a_record_are_not_trusted(copy):
    shutil.rmtree(copy.results / "records")
    assert {"faces/table", "library/12"} <= copy.pending()


def test_an_edit_to_an_unpacked_data_set_is_noticed(checkout):
    index = "results/smoke/work/index/classes-caltech101.json"
    checkout.run(index)
    next(checkout.results.glob("resources/datasets/*/coins/*.jpg")).unlink()
    assert checkout.pending(index) == {"datasets/index-classes-caltech101"}

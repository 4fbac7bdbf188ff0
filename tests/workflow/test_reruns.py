"""A change reruns what depends on it, and nothing else."""

import shutil

import pytest

from tests.workflow.checkout import PAPERS_ONLY, ROOT

pytestmark = pytest.mark.xdist_group("smoke")

AFTER_CLASSIFYING = {"categorization/table", "figures/accuracy", "report/claims", "report/report"}
HOC = "hoc-12-128-2x6"


def classifying(methods, splits=(0, 1)):
    return {f"categorization/{method}-{split}" for method in methods for split in splits}


def stages(jobs):
    return {job.split("/")[0] for job in jobs}


def pending_after_edit(smoke, tmp_path, edits):
    shutil.copytree(ROOT / "src", tmp_path / "src")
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


def test_another_split_keeps_the_earlier_ones(smoke):
    pending = smoke.pending(config=[PAPERS_ONLY, "categorization={splits: 3}", "faces={splits: 3}"])
    faces = {f"faces/{name}-{job}" for name in ("haar-200", "cof-200-2") for job in (2, "scores")}
    assert pending == (
        classifying(["hog", HOC, f"{HOC}+hog"], [2])
        | AFTER_CLASSIFYING
        | faces
        | {"faces/table", "figures/faces"}
    )


def test_two_settings_swapping_values_rerun_hoc_but_not_hog(smoke):
    pending = smoke.pending(config=[PAPERS_ONLY, "hoc={gate: 0.25, covariance_scale: 0.1}"])
    assert pending == (
        {f"features/{HOC}-0", f"categorization/pairwise-{HOC}", "figures/parts"}
        | classifying([HOC, f"{HOC}+hog"])
        | AFTER_CLASSIFYING
    )


def test_changing_b_leaves_haar_alone(smoke):
    pending = smoke.pending("faces", config=["faces={orientations: 4}"])
    assert pending == {f"faces/cof-200-4-{job}" for job in (0, 1, "official", "scores")} | {
        "faces/table"
    }


def test_editing_the_stump_search_leaves_caltech_alone(smoke, tmp_path):
    pending = pending_after_edit(smoke, tmp_path, {"boosting/stumps.py": "EDITED = True\n"})
    assert {"faces/cof-200-2-0", "faces/haar-200-official", "faces/table"} <= pending
    assert not stages(pending) & {"datasets", "library", "features", "categorization"}


def test_editing_the_gabor_layer_leaves_hog_and_boosting_alone(smoke, tmp_path):
    pending = pending_after_edit(smoke, tmp_path, {"hoc/gabor.py": "EDITED = True\n"})
    assert {"library/12", f"features/{HOC}-0", "categorization/table"} <= pending
    assert not stages(pending) & {"datasets", "faces", "detection"}
    assert not [job for job in pending if "/hog" in job]


def test_comments_rerun_nothing(smoke, tmp_path):
    with (smoke.root / "workflow/scripts/boost.py").open("a") as script:
        script.write("# A remark.\n")
    edits = dict.fromkeys(["boosting/stumps.py", "io/images.py"], "\n\n# A remark.\n")
    assert pending_after_edit(smoke, tmp_path, edits) == set()


def test_losing_snakemakes_records_reruns_rather_than_hides_a_change(smoke):
    records = smoke.root / ".snakemake"
    kept = records.rename(smoke.root / "kept")
    try:
        assert {"categorization/table", "faces/table"} <= smoke.pending(config=["seed=1"])
    finally:
        shutil.rmtree(records)
        kept.rename(records)


def test_an_edit_to_an_unpacked_data_set_is_noticed(checkout):
    index = "results/smoke/work/index/classes.json"
    checkout.run(index)
    next(checkout.results.glob("resources/datasets/*/coins/*.jpg")).unlink()
    assert checkout.pending(index) == {"datasets/index-classes"}

import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from PIL import Image
from snakemake.utils import update_config

from edgewise.classification.recipes import ABLATIONS
from edgewise.descriptors.user_code import own_code
from edgewise.errors import InputError
from edgewise.reproduction.planning.checks import check_plan
from edgewise.reproduction.planning.methods import check_methods
from edgewise.reproduction.planning.plan import Plan
from edgewise.reproduction.planning.schema import check_nothing_dropped, validated
from edgewise.runtime import fingerprint
from tests.workflow.checkout import ROOT


def plan_for(changes="{}"):
    config = yaml.safe_load((ROOT / "config/config.yaml").read_text())
    update_config(config, yaml.safe_load(changes))
    plan = Plan(validated(config))
    check_plan(plan)
    return plan


@pytest.fixture(autouse=True)
def photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, count in [("cats", 4), ("dogs", 2)]:
        (tmp_path / "photos" / name).mkdir(parents=True)
        for number in range(count):
            Image.new("L", (8, 8)).save(tmp_path / "photos" / name / f"{number}.png")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ("{archive: x}", "Unknown config key archive. Did you mean archives?"),
        ("{hoc: 3}", "hoc must be a section"),
        ("{hoc: {gate: 2}}", "hoc.gate must be a number from 0 to 1"),
        ("{hoc: {gate: .nan}}", "hoc.gate must be"),
        ("{hoc: {partitions: 12}}", "hoc.partitions must be rings x sectors"),
        ("{hog: {side: 60}}", "hog.side must be a multiple of 8"),
        ("{library: {size: [77, 77]}}", "library.size must be"),
        ("{categorization: {C: 0}}", "categorization.C must be"),
        ("{categorization: {splits: 2.5}}", "categorization.splits must be"),
        (
            "{categorization: {train_per_class: 31}}",
            "train_per_class of 31 .* 'inline_skate' has 31",
        ),
        ("{categorization: {train_per_class: 1, C: [1, 2]}}", "categorization.C needs"),
        ("{categorization: {images: cbcl}}", "categorization.images cannot be"),
        ("{categorization: {images: nowhere}}", "categorization.images: there is no folder"),
        ("{categorization: {images: photos, train_per_class: 2}}", "test on: 'dogs' has 2"),
        ("{categorization: {images: .}}", "overlaps"),
        ("{categorization: {images: photos}, results: photos/out}", "overlaps"),
        ("{library: {images: photos/cats}, results: photos}", "overlaps"),
        ("{categorization: {datasets: {a: nowhere}}}", "datasets.a: there is no folder"),
        ("{categorization: {datasets: {CBCL: photos}}}", "the name CBCL is taken"),
        ("{categorization: {datasets: {a/b: photos}}}", "categorization.datasets must be"),
        ("{categorization: {datasets: [photos]}}", "categorization.datasets must be"),
        ("{categorization: {datasets: {caltech101: photos}, images: photos}}", "share a table"),
        ("{categorization: {methods: [HOG]}}", "no descriptor 'HOG'. Did you mean hog"),
        ("{categorization: {methods: [strong+hog]}}", "strong is a whole classifier"),
        ("{categorization: {methods: [strong-gray]}}", "Did you mean strong-grey"),
        (
            "{descriptors: {n: no.onnx}, categorization: {methods: strong+n}}",
            "descriptor n .*no.onnx",
        ),
        ("{categorization: {methods: [hog+hog]}}", "names a descriptor twice"),
        ("{descriptors: {hog: 'a:b'}}", "hog is a built-in name"),
        ("{descriptors: {a: mine.py}}", 'descriptors must be .* "module:function"'),
        (
            "{descriptors: {lbp: 'absent:make'}, categorization: {methods: lbp}}",
            "descriptor lbp .* no module named 'absent'",
        ),
        ("{detection: {datasets: {a: nowhere}}}", "detection.datasets.a: there is no folder"),
        ("{detection: {data: photos, datasets: {Own: photos}}}", "the name own is taken"),
        ("{detection: {data: cbcl}}", "detection.data cannot be"),
        ("{faces: {patches: {positives: photos}}}", "faces.patches must be"),
        ("{faces: {train_positives: 2901}}", "faces.train_positives of 2901"),
    ],
)
def test_impossible_settings_are_refused_by_name(changes, message):
    with pytest.raises(InputError, match=message):
        plan_for(changes)


def test_numbers_and_flags_that_arrive_as_text_are_read():
    typed = plan_for("{skip_unreadable: 'True', faces: {candidates: ['1e3']}, hoc: {gate: 1e-3}}")
    assert typed.config["skip_unreadable"] is True
    assert typed.methods("faces") == ["haar-1000", "cof-1000-2"]
    assert typed.first("hoc.gate") == 0.001


def test_only_the_papers_protocol_tests_their_claims():
    assert plan_for().follows_paper("categorization")
    assert plan_for("{faces: {candidates: [10000, 100]}}").follows_paper("faces")
    assert not plan_for("{faces: {candidates: 100}}").follows_paper("faces")
    assert not plan_for("{library: {size: 20}}").follows_paper("categorization")


def test_own_data_runs_its_experiment_alone_and_needs_no_download():
    plan = plan_for("{categorization: {images: photos, train_per_class: 1}}")
    assert plan.experiments() == ["categorization"]
    assert plan.uses_shipped()
    assert plan_for().experiments() == ["categorization", "faces"]


def test_the_report_keeps_what_was_run_before():
    plan = plan_for()
    assert plan.reported({"extended"}) == ["extended"]
    plan.tables("detection")[0].parent.mkdir(parents=True)
    plan.tables("detection")[0].touch()
    assert plan.reported(set()) == ["categorization", "faces", "detection"]
    assert plan_for("{experiments: faces}").reported(set()) == ["faces"]


def test_archives_rule_out_the_network():
    assert plan_for("{archives: here}").archive_source("cbcl")["urls"] == ()
    assert plan_for().archive_source("cbcl")["urls"]


def test_data_sets_keep_their_order_and_name_their_results():
    plan = plan_for("{categorization: {datasets: {z: photos, 7: photos}, train_per_class: 1}}")
    names = [file.stem for file in plan.tables("categorization")]
    assert names == ["comparison", "differences", "z", "7"]
    assert [file.stem for file in plan.figures("categorization")][2:4] == [
        "accuracy_z",
        "confusion_z",
    ]


def test_own_boxes_run_alone_unless_uiuc_is_named():
    plan = plan_for("{detection: {datasets: {cells: photos}}}")
    assert plan.experiments() == ["detection"]
    files = plan.tables("detection") + plan.figures("detection")
    assert [file.stem for file in files] == ["detection_cells", "curves_cells", "samples_cells"]
    plan = plan_for("{detection: {data: photos, datasets: {cars: uiuc}}}")
    assert [file.stem for file in plan.tables("detection")] == ["uiuc", "detection_own"]


def test_a_key_given_twice_is_refused():
    Path("mine.yaml").write_text("faces:\n  splits: 2\nseed: 1\nfaces:\n  rounds: 5\n")
    with pytest.raises(InputError, match="has faces twice, on lines 1 and 4"):
        check_nothing_dropped(["mine.yaml"], [])


def test_a_descriptors_code_includes_its_local_imports():
    Path("mine.py").write_text("import numpy\nimport helper\n")
    digests = []
    for text in ("A = 1", "A = 1  # A remark.", "A = 2"):
        Path("helper.py").write_text(text)
        fingerprint._text.cache_clear()
        fingerprint._syntax.cache_clear()
        digests.append(own_code.__wrapped__("mine", "mine:make"))
    assert digests[0] == digests[1] != digests[2]


def test_the_logs_need_no_unix_only_module():
    code = "import sys; sys.modules['resource'] = None; import edgewise.reproduction.logs"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_config_of_the_eight_sets_names_known_methods():
    config = validated(yaml.safe_load((ROOT / "config/eight-sets.yaml").read_text()))
    methods = config["categorization"]["methods"]
    check_methods(methods, {})
    assert set(ABLATIONS) < set(methods)

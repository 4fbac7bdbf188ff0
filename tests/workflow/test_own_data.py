"""Users' own folders, through the workflow."""

import io
import json
import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image

from edgewise.cli import main
from tests.networks import write_network
from tests.workflow.checkout import Checkout

pytestmark = pytest.mark.xdist_group("own data")

CLASSES = ["007", "<b>$x$", "=1+1, 猫"]
FILES = ("--configfile", "mine.yaml")
MINE = """
import numpy as np
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

def steps(images):
    return [[np.abs(np.diff(i.astype(int), axis=axis)).mean() for axis in (0, 1)] for i in images]

def make():
    return FunctionTransformer(steps)

def learner():
    return make_pipeline(FunctionTransformer(lambda images: steps(images)), PCA(2))
"""
CONFIG = """
archives: no-such-folder
shards: 2
descriptors: {steps: "mine:make", my-pca: "learning:learner", net: tiny.onnx}
categorization:
  images: "my {photos}"
  datasets: {export: export}
  methods: [hoc, hoc+steps, my-pca, strong, strong+net]
  train_per_class: [2, 3]
  splits: 1
  C: [1, 10]
hoc: {long_side: 64}
faces:
  patches: {positives: patches/yes, negatives: patches/no}
  train_positives: 6
  train_negatives: 6
  splits: 1
  rounds: 3
  candidates: 50
  orientations: [2, 3]
"""


def write_stripes(path, direction, shape, seed):
    rows, columns = np.indices(shape)
    waves = np.sin(0.8 * (rows * np.sin(direction) + columns * np.cos(direction)))
    noise = np.random.default_rng(seed).normal(0, 10, shape)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray((128 + 60 * waves + noise).astype(np.uint8)).save(path)


def snapshot(folder):
    return {path: (path.stat().st_ctime_ns, path.stat().st_size) for path in folder.rglob("*")}


@pytest.fixture(scope="module")
def mine(tmp_path_factory):
    checkout = Checkout(tmp_path_factory.mktemp("mine"))
    checkout.results = checkout.root / "results"
    checkout.photos = checkout.root / "my {photos}"
    for label, name in enumerate(CLASSES):
        for number in range(5):
            write_stripes(checkout.photos / name / f"it's {number}.PNG", label, (48, 64), number)
    for label, name in enumerate(["yes", "no"]):
        for number in range(10):
            write_stripes(checkout.root / f"patches/{name}/{number}.bmp", label, (12, 16), number)
    (checkout.photos / ".ipynb_checkpoints").mkdir()
    (checkout.photos / "007" / "Thumbs.db").write_bytes(b"junk")
    for label, name in enumerate(CLASSES):
        for number in range(7):
            folder = checkout.root / "export" / ("train" if number < 3 else "valid") / name
            write_stripes(folder / f"{number}.png", label / 8 + number / 20, (24, 24), number)
    write_network(checkout.root / "tiny.onnx")
    for module in ("mine", "learning"):
        (checkout.root / f"{module}.py").write_text(MINE)
    (checkout.root / "mine.yaml").write_text(CONFIG)
    checkout.before = snapshot(checkout.photos)
    checkout.run(files=FILES)
    checkout.after = snapshot(checkout.photos)
    return checkout


def described(mine):
    """Count the images that HoC, and the user's descriptor, have to describe in the first shard."""
    names = ("hoc-77-64-2x6", "steps")
    mine.run(*(f"results/work/features/caltech101/{n}/shard-0.npy" for n in names), files=FILES)
    logs = (mine.results / f"logs/features/caltech101-{name}-0.log" for name in names)
    return [int(re.search(r"Described (\d+) of", log.read_text())[1]) for log in logs]


def test_own_folders_give_the_same_tables_and_stay_untouched(mine):
    tables = mine.results / "tables"
    assert pd.read_csv(tables / "caltech101.csv")["accuracy"].mean() > 90
    assert set(pd.read_csv(tables / "cbcl.csv")["protocol"]) == {"paper"}
    assert set(pd.read_csv(tables / "claims.csv")["verdict"]) == {"not tested"}
    assert mine.after == mine.before
    assert not (mine.root / "resources" / "datasets").exists()


def test_each_data_set_has_its_table_and_figures_and_all_are_compared(mine):
    tables = mine.results / "tables"
    rows = pd.read_csv(tables / "export.csv")
    assert list(rows) == ["descriptor", "kernel", "train_per_class", "split", "accuracy"]
    assert list(rows["descriptor"].value_counts(sort=False)) == [2, 2, 1, 1, 1]
    assert rows.query("descriptor == 'my-pca'")["kernel"].item() == "linear"
    assert "own split: 9 images train, and 12 test" in (tables / "export.md").read_text()
    assert "'&#60;b&#62;&#36;x&#36;' (2)" in (tables / "caltech101.md").read_text()
    assert list(pd.read_csv(tables / "comparison.csv"))[2:] == ["caltech101", "export", "mean"]
    assert len(pd.read_csv(tables / "differences.csv").dropna()) == 3 * 10
    page = (mine.results / "report.html").read_text()
    for name in ("accuracy.png", "accuracy_export.png", "confusion_export.png", "differences.csv"):
        assert name in page


@pytest.mark.parametrize("method", ["strong", "strong+net"])
def test_strong_is_what_train_trains(mine, method):
    export, model = mine.root / "export", str(mine.root / f"{method}.edgewise")
    options = ["-o", model, *["--network", str(mine.root / "tiny.onnx")] * (method != "strong")]
    assert CliRunner().invoke(main, ["train", str(export / "train"), *options]).exit_code == 0
    said = CliRunner().invoke(main, ["predict", model, str(export / "valid")]).stdout
    rows = json.loads((mine.results / "work/categorization/export.json").read_text())
    (row,) = (row for row in rows if row["descriptor"] == method)
    labels = [label.lstrip("'") for label in pd.read_csv(io.StringIO(said), dtype=str)["label"]]
    assert labels == [CLASSES[label] for label in row["predicted"]]


def test_editing_a_descriptor_reruns_its_jobs_alone(mine):
    (mine.root / "mine.py").write_text(f"{MINE}# A remark.\n")
    assert mine.pending(files=FILES) == set()
    (mine.root / "mine.py").write_text(f"{MINE}EDITED = True\n")
    pending = mine.pending("categorization", files=FILES)
    (mine.root / "mine.py").write_text(MINE)
    assert {"features/export-steps-0", "categorization/export-hoc-77-64-2x6+steps-0-1"} <= pending
    assert {job.split("/")[1] for job in pending if "steps" not in job} == {
        *("caltech101-table", "export-table", "comparison")
    }


def test_a_list_runs_a_sweep_that_shares_its_work(mine):
    rows = pd.read_csv(mine.results / "tables/sweep_faces.orientations.csv")
    assert list(rows["faces.orientations"]) == [2, 2, 3, 3]
    assert "sweep_faces.orientations.png" in (mine.results / "report.html").read_text()
    assert len(list(mine.results.glob("work/faces/*/paper/*/*.edgewise"))) == 3  # Haar has no B.
    pending = mine.pending("categorization", files=FILES, config=["hoc={partitions: [2x6, 1x4]}"])
    assert "figures/sweep-hoc.partitions" in pending
    assert {job for job in pending if "1x4" not in job} == {"figures/sweep-hoc.partitions"}


def test_adding_an_image_describes_one_and_renaming_none(mine):
    added = mine.photos / "007" / "deeper" / "new.png"
    write_stripes(added, 0, (40, 40), 99)
    assert described(mine) == [1, 1]
    added.rename(mine.photos / "007" / "a.png")
    assert described(mine) == [0, 0]
    (mine.photos / "007" / ".DS_Store").touch()
    assert mine.pending("datasets", files=FILES) == set()
    write_stripes(mine.photos / "007" / "a.png", 0, (40, 40), 100)
    assert "datasets/index-classes-caltech101" in mine.pending("features", files=FILES)


def test_every_unreadable_image_is_named_before_any_is_described(mine):
    bad = [mine.photos / "007" / name for name in ("empty.jpg", "phone.HEIC")]
    for path in bad:
        path.touch()
    said = mine.run("features", files=FILES, succeeds=False).stderr
    assert all(path.name in said for path in bad)
    assert "rule describe" not in said
    mine.run("datasets", files=FILES, config=["skip_unreadable=true"])
    assert "empty.jpg" in (mine.results / "logs/datasets/index-classes-caltech101.log").read_text()
    for path in bad:
        path.unlink()

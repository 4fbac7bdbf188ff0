"""A user's boxed data set, through the workflow."""

import pandas as pd

from tests.detection.signs import SHAPES, write_shapes

OPTIONS = {"files": ("--configfile", "mine.yaml")}


def test_a_box_file_without_splits_gives_a_table_figures_and_a_report(checkout):
    boxes = write_shapes(checkout.root / "my shapes", 15, seed=0)
    config = "archives: nowhere\ndetection: {datasets: {shapes: my shapes/boxes.csv}, rounds: 24}"
    (checkout.root / "mine.yaml").write_text(config)
    checkout.run("detection", **OPTIONS)
    table = pd.read_csv(checkout.root / "results/tables/detection_shapes.csv")
    assert table["class"].tolist() == [*sorted(SHAPES), "all classes"]
    assert table["objects"].tolist() == [3, 3, 3, 9] and table["average_precision"].min() > 60
    page = (checkout.root / "results/report.html").read_text()
    assert "green disc" in page and page.count("<img") >= 2
    assert not checkout.pending("detection", **OPTIONS)
    boxes.write_text(boxes.read_text().replace("red ring", "hoop"))
    assert "detection/boxes-shapes" in checkout.pending("detection", **OPTIONS)

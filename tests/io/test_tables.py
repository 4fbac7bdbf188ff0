import csv
import io
from pathlib import Path

from edgewise.io.tables import safe_cell, write_csv


def test_ordinary_text_comes_back_unchanged():
    row = ["NA", "None", "007", "1e3", "-1", "+1", "<b>", "$x$", 'a "b", c', "猫", "two\nlines"]
    file = io.StringIO(newline="")
    write_csv(file, row, [row])
    file.seek(0)
    assert list(csv.reader(file)) == [row, row]


def test_formulas_are_defused_and_paths_stay_usable():
    for text in ("=1+1", "@SUM(A1)", "-2+3", "+cmd", " =1", "\t=1"):
        assert safe_cell(text) == f"'{text}"
    assert safe_cell(Path("=1+1/a.png")) == "./=1+1/a.png"
    assert safe_cell(-0.5) == -0.5

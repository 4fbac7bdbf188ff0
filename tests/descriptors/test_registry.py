import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from edgewise import Describer, InputError
from edgewise.cli import main
from edgewise.descriptors import registry
from edgewise.descriptors.describing import describe_all
from edgewise.io.intensity import IntensityScale


@pytest.mark.parametrize("name", registry.names())
@pytest.mark.parametrize("shape", [(1, 1), (40, 50), (40, 50, 3)])
def test_every_descriptor_keeps_the_contract(name, shape):
    image = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    descriptor = registry.make(name)
    row = descriptor.describe(image)
    assert row.shape == (descriptor.size,) and row.dtype == np.float32 and np.isfinite(row).all()
    assert registry.REGISTRY[name].signed or row.min() >= 0
    assert descriptor.decode_side > 0 and descriptor.colour in (True, False)
    assert np.array_equal(registry.from_stored(registry.to_stored(descriptor)).describe(image), row)


def test_an_unknown_name_lists_the_known():
    with pytest.raises(InputError, match="hoc, hog"):
        registry.make("sift")


def test_using_one_descriptor_imports_no_other():
    code = (
        "from edgewise.descriptors.registry import *; make('hog'); import sys; print(*sys.modules)"
    )
    assert "edgewise.hoc" not in subprocess.check_output([sys.executable, "-c", code], text=True)


def test_the_manuals_descriptor_and_one_line_reach_the_command_and_the_api(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/development.md").read_text()
    (tmp_path / "grey_levels.py").write_text(page.partition("```python\n")[2].partition("```")[0])
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(registry.REGISTRY, "grey", registry.Entry("grey_levels", "GreyLevels"))
    Image.new("L", (3, 2), 20).save(tmp_path / "a.png")
    assert Describer("grey").transform([tmp_path / "a.png"]).tolist() == [[0, 6] + [0] * 14]
    printed = CliRunner().invoke(main, ["describe", str(tmp_path / "a.png"), "-d", "grey"]).stdout
    assert printed.endswith("a.png,,0,6" + ",0" * 14 + "\n")


def test_an_array_far_outside_the_scale_is_named_by_its_place(caplog):
    frames = np.random.default_rng(0).uniform(290, 300, (3, 16, 16)) + np.c_[[0, 0, 500]][..., None]
    describe_all([registry.make("hog")], frames, scale=IntensityScale(290, 300))
    assert [record.message[:12] for record in caplog.records] == ["Image 2 runs"]

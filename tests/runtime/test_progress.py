import io

import pytest
from tqdm import tqdm

from edgewise.runtime.progress import progress


@pytest.mark.parametrize("terminal", [False, True])
@pytest.mark.parametrize("level", ["WARNING", "INFO"])
def test_a_bar_needs_a_terminal_and_a_talkative_logger(monkeypatch, caplog, terminal, level):
    stderr = io.StringIO()
    stderr.isatty = lambda: terminal
    monkeypatch.setattr("sys.stderr", stderr)
    with caplog.at_level(level, "edgewise"):
        items = progress([3, 1, 2], "Working")
    assert isinstance(items, tqdm) == (terminal and level == "INFO")
    assert list(items) == [3, 1, 2]

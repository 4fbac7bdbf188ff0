import signal
import socket
from pathlib import Path

import pytest
from click.testing import CliRunner

from edgewise.cli.reproduce import command
from tests.workflow.checkout import PAPERS_ONLY

# Not the claims: the smoke run judges those on the further splits of its evidence too.
TABLES = ("caltech101", "cbcl", "caltech101_predictions", "cbcl_predictions")
STAGES = {
    "datasets": "unpack",
    "library": "learn_parts",
    "features": "describe",
    "categorization": "classify",
    "faces": "boost",
    "figures": "draw_accuracy",
}


@pytest.mark.xdist_group("smoke")
def test_a_kill_and_a_full_disk_in_every_stage_leave_the_same_tables(smoke, checkout):
    hook = {"PYTHONPATH": str(Path(__file__).parent / "faults")}
    for number, (stage, rule) in enumerate(STAGES.items()):
        # One core, unlike the clean run. The first kill's lock stays until the end.
        options = (stage, "--cores=1", *(["--nolock"] if number else []))
        for fault in ("full", "kill"):
            env = hook | {"FAULT_RULE": rule, "FAULT": fault}
            done = checkout.run(*options, config=[PAPERS_ONLY], env=env, succeeds=False)
            assert (done.returncode == -signal.SIGKILL) == (fault == "kill"), done.stderr
            assert fault == "kill" or f"Error in rule {rule}" in done.stderr
    checkout.run("--unlock")
    checkout.run(config=[PAPERS_ONLY])
    assert checkout.tables(*TABLES) == smoke.tables(*TABLES)


def test_without_a_network_the_run_ends_by_saying_what_to_do(checkout):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/faces.tar.gz"
        config = ["experiments=faces", f"mirrors={{cbcl: ['{url}']}}"]
        said = checkout.run(config=config, files=(), succeeds=False).stderr
    ending = said[said.rindex("Could not get CBCL") :]
    assert f"faces.tar.gz in {checkout.root / 'resources/archives'}" in ending
    assert "config/smoke.yaml" in ending
    assert "Error in rule" not in ending
    assert "Traceback" not in said
    assert not list((checkout.root / "resources/archives").iterdir())


def test_a_mistyped_key_stops_the_run_before_any_job(checkout):
    said = checkout.run(config=["faces={round: 5}"], succeeds=False).stderr
    assert "Unknown config key faces.round. Did you mean faces.rounds?" in said
    assert not checkout.results.exists()


def test_an_option_given_twice_is_refused(checkout):
    said = checkout.run("--config", "seed=1", config=["shards=2"], succeeds=False).stderr
    assert "--config is given twice" in said


def test_reproduce_says_how_to_write_a_nested_key():
    said = CliRunner().invoke(command, ["--config", "hoc.gate=0.05"])
    assert said.exit_code == 2
    assert "--config 'hoc={gate: 0.05}'" in said.stderr

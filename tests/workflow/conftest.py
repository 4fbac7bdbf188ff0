import pytest

from tests.workflow.checkout import Checkout


@pytest.fixture(scope="session")
def smoke(tmp_path_factory):
    """A finished smoke run. Tests share it, so they leave it up to date."""
    checkout = Checkout(tmp_path_factory.mktemp("smoke"))
    checkout.run("--skip-script-cleanup", inside=["env"])
    return checkout


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path)

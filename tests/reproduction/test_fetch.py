"""Downloads, against a server on this machine."""

import hashlib
import io
import tarfile
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from edgewise.errors import InputError
from edgewise.reproduction.datasets import fetch as fetching
from edgewise.reproduction.datasets.catalogue import Dataset
from edgewise.reproduction.datasets.fetch import fetch

FILES = {"a/1.jpg": np.random.default_rng(0).bytes(5000), "b/1.jpg": b"second"}
DATASET = Dataset(
    title="Toy",
    archive_names=("toy.tgz",),
    member=r"toy/(\w+/\d+\.jpg)",
    content_digest=hashlib.sha256(b"".join(FILES.values())).hexdigest(),
)


def tarred(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, data in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


MEMBERS = {f"toy/{name}": data for name, data in reversed(FILES.items())}
GOOD = tarred(MEMBERS)
BODIES = {
    "good": GOOD,
    "html": b"<html>Please sign in</html>",
    "half": GOOD[: len(GOOD) // 2],
    "broken-off": GOOD[: len(GOOD) // 2],
    "other": tarred(MEMBERS | {"toy/b/1.jpg": b"changed"}),
    "escaping": tarred(MEMBERS | {"../outside.txt": b"x"}),
}


@pytest.fixture
def server(monkeypatch):
    released = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            name = self.path[1:]
            body = BODIES.get(name, b"")
            self.send_response(404 if name == "missing" else 200)
            cut_short = name in ("stall", "broken-off")
            self.send_header("Content-Length", str(len(GOOD if cut_short else body)))
            self.end_headers()
            self.wfile.write(body)
            if name == "stall":
                released.wait(30)

    monkeypatch.setattr(fetching, "TIMEOUT_SECONDS", (3, 1))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{running.server_port}/"
        released.set()
        running.shutdown()


@pytest.mark.parametrize("bad", [*sorted(set(BODIES) - {"good"}), "missing", "stall"])
def test_a_bad_download_is_not_kept_and_the_next_source_is_tried(server, tmp_path, bad):
    archives = tmp_path / "archives"
    with pytest.raises(InputError, match=f"Put a good copy of toy.tgz in {archives}"):
        fetch(DATASET, archives, [server + bad])
    assert list(tmp_path.rglob("*")) == [archives]
    assert fetch(DATASET, archives, [server + bad, server + "good"]) == FILES
    assert [path.read_bytes() for path in archives.iterdir()] == [GOOD]


def test_a_download_shows_progress_and_serves_later_runs(server, tmp_path, capsys):
    fetch(DATASET, tmp_path, [server + "good"])
    assert "100%" in capsys.readouterr().err
    assert list(fetch(DATASET, tmp_path, [])) == list(FILES)


def test_a_wrong_file_of_the_users_is_named_and_kept(server, tmp_path):
    (tmp_path / "toy.tgz").write_bytes(BODIES["other"])
    with pytest.raises(InputError, match="neither its checksum nor its content"):
        fetch(DATASET, tmp_path, [server + "good"])
    assert (tmp_path / "toy.tgz").read_bytes() == BODIES["other"]


def test_the_archives_own_checksum_is_enough(tmp_path):
    (tmp_path / "toy.tgz").write_bytes(BODIES["other"])
    known = replace(DATASET, archive_digests=(hashlib.sha256(BODIES["other"]).hexdigest(),))
    assert fetch(known, tmp_path, [])["b/1.jpg"] == b"changed"


def test_an_archive_inside_a_zip_is_read_past_its_macos_twin(tmp_path):
    with zipfile.ZipFile(tmp_path / "toy.tgz", "w") as archive:
        archive.writestr("__MACOSX/outer/._inner.tar.gz", b"metadata")
        archive.writestr("outer/inner.tar.gz", GOOD)
    assert fetch(DATASET, tmp_path, []) == FILES

"""Read a data set out of its archive and verify it, before anything reaches the disk."""

import hashlib
import io
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from edgewise.errors import InputError
from edgewise.reproduction.datasets.catalogue import Dataset

Files = dict[str, bytes]
"""Contents by relative path, in path order."""

_MAX_MEMBER_BYTES = 512 * 2**20


def read_verified(archive: Path, dataset: Dataset) -> Files:
    """The data set's files, if the archive's checksum or the digest of its content is right."""
    wanted = re.compile(rf"(?:.*/)?{dataset.member}")
    try:
        with archive.open("rb") as file:
            found = {m[1]: data for name, data in _members(file) if (m := wanted.fullmatch(name))}
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise InputError("it is cut off, or not an archive") from error
    files = dict(sorted(found.items()))
    if not files:
        raise InputError(f"it holds no file of {dataset.title}")
    if dataset.content_digest not in (None, content_digest(files, dataset.hashed_tail)) and (
        file_digest(archive) not in dataset.archive_digests
    ):
        raise InputError(f"neither its checksum nor its content is that of {dataset.title}")
    return files


def content_digest(files: Files, tail: int = 0) -> str:
    digest = hashlib.sha256()
    for data in files.values():
        digest.update(data[-tail:])
    return digest.hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _members(archive: IO[bytes]) -> Iterator[tuple[str, bytes]]:
    """Every regular file, also those of archives inside the archive."""
    for name, size, file in _entries(archive):
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts:
            raise InputError(f"it holds a path that leaves its folder: {name}")
        if size > _MAX_MEMBER_BYTES:
            raise InputError(f"{name} in it is far too large")
        if path.name.startswith("._"):  # macOS's metadata twin of a real member
            continue
        if name.endswith((".tar.gz", ".tgz", ".tar")):
            yield from _members(io.BytesIO(file.read()))
        else:
            yield name, file.read()


def _entries(archive: IO[bytes]) -> Iterator[tuple[str, int, IO[bytes]]]:
    is_zip = archive.read(2) == b"PK"
    archive.seek(0)
    if is_zip:
        with zipfile.ZipFile(archive) as zipped:
            for info in zipped.infolist():
                yield info.filename, info.file_size, zipped.open(info)
    else:
        with tarfile.open(fileobj=archive) as tarred:
            for member in tarred:
                if member.isfile() and (file := tarred.extractfile(member)):
                    yield member.name, member.size, file

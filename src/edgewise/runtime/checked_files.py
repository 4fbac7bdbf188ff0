"""The caches' entries: small files that appear whole, never change and carry a checksum.

So processes and machines share them without a lock. There are thousands, and paths are strings,
because pathlib would cost more than the disk does.
"""

# ruff: noqa: PTH103, PTH105, PTH108, PTH112, PTH118, PTH123
import os
import zlib
from contextlib import suppress


def read_checked(folder: str, name: str) -> bytes | None:
    """None if the entry is missing, unreadable or damaged."""
    try:
        with open(os.path.join(folder, name), "rb", buffering=0) as file:
            stored = file.read()
    except OSError:
        return None
    return stored[4:] if stored[:4] == _checksum(name, stored[4:]) else None


def write_checked(folder: str, name: str, content: bytes) -> None:
    partial = os.path.join(folder, f".partial-{os.urandom(16).hex()}")
    if not os.path.isdir(folder):
        os.makedirs(folder, exist_ok=True)
    try:
        with open(partial, "wb") as file:
            file.write(_checksum(name, content) + content)
        os.replace(partial, os.path.join(folder, name))
    except BaseException:
        with suppress(OSError):
            os.unlink(partial)
        raise


def _checksum(name: str, content: bytes) -> bytes:
    return zlib.crc32(content, zlib.crc32(name.encode())).to_bytes(4, "little")

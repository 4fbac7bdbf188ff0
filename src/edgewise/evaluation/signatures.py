"""A few hundred bytes for each image, from which its near copies can be recognised."""

import hashlib

import numpy as np

SIGNATURE_SIZE = 8


def signature(image: np.ndarray) -> np.ndarray:
    """`SIGNATURE_SIZE` bytes for a uint8 grey or RGB image of any size."""
    if image.ndim == 3 and all(np.array_equal(image[..., 0], image[..., c]) for c in (1, 2)):
        image = image[..., 0]  # Grey, saved as RGB.
    pixels = hashlib.sha256(f"{image.shape}".encode())
    pixels.update(np.ascontiguousarray(image).data)
    return np.frombuffer(pixels.digest()[:8], np.uint8)


def digests_of(signatures: np.ndarray) -> np.ndarray:
    """The uint64 digest of each image's pixels, which exact copies in any format share."""
    return np.ascontiguousarray(signatures[:, :8]).view(">u8")[:, 0].astype(np.uint64)


def from_digests(digests: np.ndarray) -> np.ndarray:
    """Signatures that hold a digest alone, and so match exact copies only."""
    signatures = np.zeros((len(digests), SIGNATURE_SIZE), np.uint8)
    signatures[:, :8] = digests.astype(">u8").view(np.uint8).reshape(-1, 8)
    return signatures

"""Does the classifier score as well on pictures saved as instruments save them?

    python -m benchmarks.deep_images SETS [NAME ...]

SETS holds NAME/{train,val}/CLASS/. Each set is saved again as one of the cameras below would, in
turn, and the default classifier is trained and scored on both versions.
"""

import argparse
import tempfile
from itertools import cycle
from pathlib import Path

import numpy as np
import tifffile

from edgewise import ImageClassifier, read_image
from edgewise.io.intensity import learn_scale

# The value of black, the step between grey levels, the type, and the value of faulty pixels.
CAMERAS = {
    "12 bits, hot pixels": (0, 16, np.uint16, 65535),
    "10 bits with an offset, hot pixels": (100, 4, np.uint16, 65535),
    "thermal counts, dead pixels": (51200, 4, np.uint16, 0),
    "kelvin as floats": (293, 1 / 64, np.float32, None),
    "signed CT numbers": (-1000, 8, np.int16, None),
    "floats up to 0.002": (0, 0.002 / 256, np.float32, None),
}


def recorded(picture, camera, rng):
    """With noise finer than a grey level, so that it is not just 8 bits in a wider type."""
    black, step, dtype, faulty = CAMERAS[camera]
    frame = (black + step * (picture + rng.random(picture.shape))).astype(dtype)
    if faulty is not None:
        count = 1 + picture.shape[0] * picture.shape[1] // 20_000
        frame[tuple(rng.integers(side, size=count) for side in picture.shape[:2])] = faulty
    return frame


def saved_again(paths, camera, folder, rng):
    folder.mkdir()
    copies = [folder / f"{number:06}.tif" for number in range(len(paths))]
    for path, copy in zip(paths, copies, strict=True):
        frame = recorded(read_image(path, colour=True), camera, rng)
        tifffile.imwrite(copy, frame, photometric="rgb" if frame.ndim == 3 else "minisblack")
    return copies


def compare(root, camera, threads):
    """The accuracies on the 8-bit and the deep version, and their mean difference in levels."""
    train, val = (sorted(root.glob(f"{part}/*/*")) for part in ("train", "val"))

    def accuracy(train_files, val_files):
        model = ImageClassifier(n_jobs=threads).fit(train_files, [p.parent.name for p in train])
        return 100 * model.score(val_files, [path.parent.name for path in val])

    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        deep_train = saved_again(train, camera, Path(folder, "train"), rng)
        deep_val = saved_again(val, camera, Path(folder, "val"), rng)
        scale = learn_scale(deep_train, threads)
        differences = [
            np.abs(read_image(deep, scale=scale).astype(int) - read_image(twin)).mean()
            for deep, twin in zip(deep_val, val, strict=True)
        ]
        return accuracy(train, val), accuracy(deep_train, deep_val), np.mean(differences)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", type=Path)
    parser.add_argument("names", nargs="*", help="only these sets")
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    print("| Set | Saved as | 8-bit twin % | Deep % | Difference | Grey levels apart |")
    print("|---|---|--:|--:|--:|--:|")
    roots = sorted(train.parent for train in arguments.sets.glob("*/train"))
    for root, camera in zip(roots, cycle(CAMERAS)):
        if root.name in arguments.names or not arguments.names:
            twin, deep, levels = compare(root, camera, arguments.threads)
            figures = f"{twin:.1f} | {deep:.1f} | {deep - twin:+.1f} | {levels:.1f}"
            print(f"| {root.name} | {camera} | {figures} |", flush=True)


if __name__ == "__main__":
    main()

"""The public data sets: where they come from, and how to tell that a copy is right."""

from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Dataset:
    title: str
    archive_names: tuple[str, ...]
    """File names to look for in a folder of archives. Downloads are kept under the first."""
    member: str
    """Matches the end of each wanted member's name; its group is the path that we keep."""
    urls: tuple[str, ...] = ()
    archive_digests: tuple[str, ...] = ()
    content_digest: str | None = None
    """sha256 over the wanted files in path order. It holds however the archive was packed."""
    hashed_tail: int = 0
    """If set, only so many bytes at the end of each file count: the pixels, not the header."""
    smallest: dict[str, int] = field(default_factory=dict)
    """The sizes of the classes that limit a split, so that it can be refused before a download."""


_PUBLIC = {
    "caltech101": Dataset(
        title="Caltech-101",
        archive_names=("caltech-101.zip", "caltech_101.tgz", "101_ObjectCategories.tar.gz"),
        member=r"101_ObjectCategories/(\w+/image_\d+\.jpg)",
        urls=(
            "https://data.caltech.edu/records/mzrjq-6wc02/files/caltech-101.zip?download=1",
            "https://s3.amazonaws.com/fast-ai-imageclas/caltech_101.tgz",
        ),
        archive_digests=(
            "331234750fc7f77520e50d9565e8b6907b03565e30320da1401130db08c61f91",
            "af6ece2f339791ca20f855943d8b55dd60892c0a25105fcd631ee3d6430f9926",
        ),
        content_digest="4a55d0ac368477b0b0080062a298b7539abebbb54da85390f43845aaeec68e73",
        smallest={"inline_skate": 31},
    ),
    "bsds500": Dataset(
        title="BSDS500",
        archive_names=("BSR_bsds500.tgz",),
        member=r"BSDS500/data/images/((?:train|val)/\d+\.jpg)",
        urls=(
            "https://www2.eecs.berkeley.edu/Research/Projects/CS/vision/grouping/BSR/BSR_bsds500.tgz",
        ),
        archive_digests=("97e49d31764f3912f0c4122707d53062ac9e783ba0f095e447a4d53c1a41af8e",),
        content_digest="d914fdb6461313af9ccb2418413d885d385549d0e716d418a93d6281c94faf49",
    ),
    "cbcl": Dataset(
        title="CBCL faces",
        archive_names=("faces.tar.gz",),
        member=r"((?:train|test)/(?:non-)?face/\w[\w.-]*\.pgm)",
        urls=(
            "http://www.ai.mit.edu/courses/6.899/lectures/faces.tar.gz",
            "http://cbcl.mit.edu/projects/cbcl/software-datasets/faces.tar.gz",
            "https://github.com/Manca/face-detection/raw/f94b38ecdc72d59a6d9dcf18d2527472d97afffb/data/faces.tar.gz",
        ),
        content_digest="4ab00390e35572c68e96fa76cade62b548ebb5023fd3c1625d50cebc4ffc166f",
        hashed_tail=19 * 19,
        smallest={"positives": 2901, "negatives": 28121},
    ),
    "uiuc": Dataset(
        title="UIUC cars",
        archive_names=("CarData.tar.gz",),
        member=r"CarData/((?:TrainImages|TestImages)/\w+-\d+\.pgm|trueLocations\.txt)",
        urls=(
            "https://cogcomp.seas.upenn.edu/Data/Car/CarData.tar.gz",
            "https://github.com/gcr/arc-evaluator/raw/master/CarData.tar.gz",
        ),
        content_digest="9462232a2110a38acb3585b3579d194c864a8bb8b79749dc163b039587114e81",
    ),
}

# Each demo set is packed like the public one it stands in for, so it takes the same code path.
DATASETS = _PUBLIC | {
    f"demo-{name}": replace(
        dataset,
        title=f"a demo stand-in for {dataset.title}",
        archive_names=(f"demo-{name}.tar.gz",),
        urls=(),
        archive_digests=(),
        content_digest=None,
        smallest={},
    )
    for name, dataset in _PUBLIC.items()
}

"""Get a data set from a folder of archives or, failing that, from the network."""

from collections.abc import Sequence
from pathlib import Path

from edgewise.errors import InputError
from edgewise.io.files import atomic_path
from edgewise.reproduction.datasets.archives import Files, read_verified
from edgewise.reproduction.datasets.catalogue import Dataset

TIMEOUT_SECONDS = (3, 20)  # to connect; for the next bytes


def fetch(dataset: Dataset, archives: Path, urls: Sequence[str]) -> Files:
    """The verified files. A download is kept in `archives` only once it has been verified."""
    failures = []
    for name in dataset.archive_names:
        if (archives / name).is_file():
            try:
                return read_verified(archives / name, dataset)
            except InputError as error:
                failures.append(f"{archives / name}: {error}")
    target = archives / dataset.archive_names[0]
    # A file that the user put there is never replaced, even if it is the wrong one.
    for url in () if target.exists() else urls:
        try:
            with atomic_path(target) as partial:
                _download(url, partial)
                return read_verified(partial, dataset)
        except InputError as error:
            failures.append(f"{url}: {error}")
    raise InputError(
        "\n".join(
            [
                f"Could not get {dataset.title}.",
                *(f"  {failure}" for failure in failures),
                f"Put a good copy of {target.name} in {archives.resolve()} and run again.",
                *(f"  It is published at {url}" for url in dataset.urls[:1]),
                "The demo needs no download: snakemake --cores 2 --configfile config/smoke.yaml",
                "  (or, outside a checkout: edgewise reproduce --smoke)",
            ]
        )
    )


def write_files(files: Files, folder: Path) -> None:
    for parent in {(folder / name).parent for name in files}:
        parent.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)


def _download(url: str, path: Path) -> None:
    import pooch
    import requests

    download = pooch.HTTPDownloader(progressbar=True, chunk_size=2**16, timeout=TIMEOUT_SECONDS)
    try:
        download(url, str(path), None)
    except requests.HTTPError as error:
        raise InputError(str(error)) from error
    except requests.RequestException as error:
        raise InputError("no connection, or it stalled or broke off") from error

from edgewise.io.folders import list_classes, list_images
from edgewise.reproduction.datasets.catalogue import DATASETS
from edgewise.reproduction.datasets.index import build_index
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    settings = snakemake.params.settings
    if snakemake.wildcards.role == "classes":
        paths, labels, classes = list_classes(settings["folder"])
    else:
        paths = list_images(settings["folder"])
        labels, classes = [0] * len(paths), [snakemake.wildcards.role]
    trusted = settings["dataset"] and DATASETS[settings["dataset"]].content_digest
    cache, skip = snakemake.params.cache, settings["skip_unreadable"]
    build_index(paths, labels, classes, cache, trusted, skip).save(snakemake.output[0])

from edgewise.hoc.learning import learn_parts
from edgewise.io.images import read_image
from edgewise.reproduction.datasets.index import ImageIndex
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    count, long_side = (snakemake.params.settings[key] for key in ("count", "long_side"))
    paths = ImageIndex.load(snakemake.input[0]).paths[:count]
    images = (read_image(path, long_side=long_side) for path in paths)
    parts = learn_parts(images, int(snakemake.wildcards.size), long_side, snakemake.threads)
    parts.save(snakemake.output[0])

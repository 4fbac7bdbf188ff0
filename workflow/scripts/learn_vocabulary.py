from edgewise.hoc.clustering import learn_vocabulary
from edgewise.hoc.parts import Parts
from edgewise.io.images import read_image
from edgewise.reproduction.datasets.index import ImageIndex
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    count, long_side, samples = snakemake.params.settings.values()
    paths = ImageIndex.load(snakemake.input.index_file).paths[:count]
    images = (read_image(path, colour=True, long_side=long_side) for path in paths)
    library = Parts.load(snakemake.input.library)
    learn_vocabulary(images, library, long_side, samples, snakemake.threads).save(
        snakemake.output[0]
    )

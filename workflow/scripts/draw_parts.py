from edgewise.figures.parts import library_figure, pipeline_figure
from edgewise.hoc.descriptor import HoCDescriptor
from edgewise.hoc.parts import Parts
from edgewise.io.images import read_image
from edgewise.reproduction.datasets.index import ImageIndex
from edgewise.reproduction.figures.publishing import publish
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    parts = Parts.load(snakemake.input.library)
    descriptor = HoCDescriptor(parts, **snakemake.params.settings)
    index = ImageIndex.load(snakemake.input.index_file)
    image = read_image(index.example(), scale=index.scale)
    publish(library_figure(parts), snakemake.output.library, snakemake.params.stamp)
    publish(pipeline_figure(image, descriptor), snakemake.output.pipeline, snakemake.params.stamp)

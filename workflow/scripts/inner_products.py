import numpy as np

from edgewise.reproduction.experiments.long_rows import inner_products_of_files
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    np.save(snakemake.output[0], inner_products_of_files(snakemake.input, snakemake.threads))

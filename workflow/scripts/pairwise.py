from pathlib import Path

from edgewise.reproduction.experiments.pairwise import write_matrices
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    is_normalised = snakemake.wildcards.descriptor == "extended"
    write_matrices(snakemake.input, Path(snakemake.output[0]), is_normalised, snakemake.threads)

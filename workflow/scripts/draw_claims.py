import pandas as pd

from edgewise.reproduction.figures.claims import claims_figure
from edgewise.reproduction.figures.publishing import publish
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    claims = pd.read_csv(snakemake.input[0])
    rows = claims[claims["paper"].str.lower() == snakemake.wildcards.paper]
    publish(claims_figure(rows), snakemake.output, snakemake.params.stamp)

import numpy as np
import pandas as pd

from edgewise.reproduction.datasets.catalogue import DATASETS
from edgewise.reproduction.datasets.index import ImageIndex
from edgewise.reproduction.experiments.claims import claims_table, cof_claims, hoc_claims
from edgewise.reproduction.experiments.results import read_results, write_table
from edgewise.reproduction.experiments.summaries import write_summary
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    as_published, stamp = snakemake.params.settings.values()
    tables = []
    if files := snakemake.input.get("categorization"):
        sizes = {name: np.load(snakemake.input[name], "r").shape[1] for name in ("hog", "hoc")}
        claims = hoc_claims(read_results(files), sizes)
        digest = ImageIndex.load(snakemake.input.index_file).digest
        unedited = digest == DATASETS["caltech101"].content_digest
        tables.append(claims_table("HoC", claims, as_published["categorization"] and unedited))
    if files := snakemake.input.get("faces"):
        tables.append(claims_table("COF", cof_claims(read_results(files)), as_published["faces"]))
    table = pd.concat(tables)
    write_table(table, snakemake.output.table)
    write_summary(table, stamp, snakemake.output.summary)

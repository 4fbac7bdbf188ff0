import numpy as np

from edgewise.reproduction.datasets.catalogue import DATASETS
from edgewise.reproduction.datasets.index import ImageIndex
from edgewise.reproduction.experiments import claims
from edgewise.reproduction.experiments.answers import read_rows
from edgewise.reproduction.experiments.results import read_results, write_table
from edgewise.reproduction.experiments.summaries import write_summary
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    (departures, stamp), given, papers = snakemake.params.settings.values(), snakemake.input, {}
    if files := given.get("categorization"):
        lengths = {name: np.load(given[name], "r").shape[1] for name in ("hog", "hoc")}
        if ImageIndex.load(given.index_file).digest != DATASETS["caltech101"].content_digest:
            departures["caltech101"] = ["categorization.images"]
        baselines = read_rows(given.baselines) if given.get("baselines") else None
        papers["HoC"] = claims.hoc_claims(read_results(files), lengths, departures, baselines)
    if files := given.get("faces"):
        rows = read_rows([*files, *given.get("more_faces", [])])
        papers["COF"] = claims.cof_claims(rows, departures)
    table = claims.claims_table(papers)
    write_table(table, snakemake.output.detail)
    write_table(table[claims.COLUMNS], snakemake.output.table)
    write_summary(table, stamp, snakemake.output.summary)

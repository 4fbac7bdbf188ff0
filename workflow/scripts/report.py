from pathlib import Path

from edgewise.reproduction.logs import logged
from edgewise.reproduction.report.page import render_page, sections
from edgewise.reproduction.report.provenance import provenance, stage_costs

with logged(snakemake.log[0]):
    config, stamp = snakemake.params.settings.values()
    tables, figures, data, captions = (
        [Path(name) for name in snakemake.input[key]]
        for key in ("tables", "figures", "data", "captions")
    )
    page = render_page(
        sections(snakemake.params.experiments, tables, figures, captions),
        stage_costs(snakemake.params.logs),
        provenance(data),
        config,
        stamp,
    )
    Path(snakemake.output[0]).write_text(page, encoding="utf-8")

from pathlib import Path

from edgewise.reproduction.logs import logged
from edgewise.reproduction.records import Records
from edgewise.reproduction.report.page import Opening, render_page
from edgewise.reproduction.report.provenance import provenance, stage_costs

with logged(snakemake.log[0]):
    config, stamp = snakemake.params.settings.values()
    data, captions = ([*map(Path, snakemake.input[key])] for key in ("data", "captions"))
    results = Path(snakemake.output[0]).parent
    records = Records(results).behind(snakemake.input)
    page = render_page(
        Opening(*(snakemake.input[key] for key in Opening._fields)),
        snakemake.params.sections,
        results,
        captions,
        stage_costs(records),
        provenance(records, data),
        config,
        stamp,
    )
    Path(snakemake.output[0]).write_text(page, encoding="utf-8")

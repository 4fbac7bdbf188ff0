from edgewise.reproduction.experiments.answers import answers_table, control_tables, read_rows
from edgewise.reproduction.experiments.results import write_table
from edgewise.reproduction.experiments.summaries import write_summary
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    faces, libraries, accuracy, baselines = (
        read_rows(snakemake.input[name]) for name in ("faces", "libraries", "accuracy", "baselines")
    )
    for name, rows in control_tables(faces, libraries, baselines).items():
        write_table(rows, snakemake.output[name])
    answers = answers_table(faces, libraries, accuracy, baselines)
    write_table(answers, snakemake.output.evidence)
    write_summary(answers, snakemake.params.stamp, snakemake.output.summary)

include: "../functions/figures.smk"


rule figures:
    """Draw every figure, as PNG and PDF."""
    input:
        [plan.figures(name) for name in plan.experiments()],


rule draw_parts:
    """The library, and an image's way from edges to parts to histogram."""
    input:
        **images_of(),
        library=library_file(plan.first("library.size")),
    output:
        library=figure("library", "Categorization"),
        pipeline=figure("pipeline", "Categorization"),
    log:
        LOGS / "figures/parts.log",
    priority: 10
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        settings=plan.hoc_settings(plan.methods("categorization")[1]),
        stamp=STAMP,
        code=code("draw_parts.py"),
    script:
        "../scripts/draw_parts.py"


rule draw_accuracy:
    """Accuracy against training size, and the last method's confusion."""
    input:
        index_file=lambda wildcards: index_file(drawn(wildcards)),
        results=lambda wildcards: accuracy_results(drawn(wildcards)),
    output:
        accuracy=figure("accuracy{suffix}", "Categorization", "accuracy"),
        confusion=figure("confusion{suffix}", "Categorization", "confusion"),
    log:
        LOGS / "figures/accuracy{suffix}.log",
    wildcard_constraints:
        suffix=r"(_[\w-]+)?",
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        settings=lambda wildcards: {
            "as_published": drawn(wildcards) == FIRST and plan.follows_paper("categorization"),
            "stamp": STAMP,
        },
        code=code("draw_accuracy.py"),
    script:
        "../scripts/draw_accuracy.py"


rule sweep:
    """Results against each value of one setting."""
    input:
        lambda wildcards: [f for _, files in sweep_results(wildcards.setting) for f in files],
    output:
        table=table("sweep_{setting}", "Sweeps", "sweep"),
        figure=figure("sweep_{setting}", "Sweeps", "sweep"),
    log:
        LOGS / "figures/sweep-{setting}.log",
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        results=lambda wildcards, output: sweep_results(wildcards.setting),
        settings=lambda wildcards: {
            "values": plan.values(wildcards.setting),
            "splits": plan.config[plan.experiment_of(wildcards.setting)]["splits"],
        },
        stamp=STAMP,
        code=code("sweep.py"),
    script:
        "../scripts/sweep.py"

include: "../functions/report.smk"


rule claims:
    """Every quantitative claim of the papers, with a verdict computed from this run."""
    input:
        unpack(claims_inputs),
    output:
        table=table("claims", "Claims"),
        summary=TABLES / "claims.md",
        detail=TABLES / "claims_detail.csv",
    log:
        LOGS / "report/claims.log",
    localrule: True
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        settings={"departures": plan.departures(), "stamp": STAMP},
        code=code("claims.py"),
    script:
        "../scripts/claims.py"


rule draw_claims:
    """One paper's figures beside ours."""
    input:
        rules.claims.output.detail,
    output:
        figure("claims_{paper}", "Claims", "claims"),
    log:
        LOGS / "report/claims-{paper}.log",
    wildcard_constraints:
        paper=one_of(PAPERS.values()),
    localrule: True
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        stamp=STAMP,
        code=code("draw_claims.py"),
    script:
        "../scripts/draw_claims.py"


rule report:
    """One self-contained page, with the time of each stage and the provenance."""
    input:
        unpack(report_inputs),
    output:
        REPORT,
    log:
        LOGS / "report/report.log",
    localrule: True
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        settings={
            "config": {k: v for k, v in config.items() if k not in ("archives", "mirrors")},
            "stamp": STAMP,
        },
        template=lambda wildcards: (PACKAGE / "reproduction/report/page.html").read_text("utf-8"),
        sections=lambda wildcards: sections(plan, reported()),
        code=code("report.py"),
    script:
        "../scripts/report.py"

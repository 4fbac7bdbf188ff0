include: "../functions/faces.smk"


rule faces:
    """Boost COF and Haar features on face patches."""
    input:
        plan.tables("faces"),


rule boost:
    """One method on a run of splits: its error rates, and a folder of its models and scores."""
    input:
        patches=PATCHES,
    output:
        rows=WORK / "faces/{method}/{protocol}/splits-{splits}.json",
        models=directory(WORK / "faces/{method}/{protocol}/splits-{splits}"),
    log:
        LOGS / "faces/{method}-{protocol}-{splits}.log",
    priority: boosting_priority
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=3000,
        runtime=120,
    params:
        settings=lambda wildcards: boosting_job(plan, **wildcards),
        code=code("boost.py"),
    script:
        "../scripts/boost.py"


rule error_table:
    """One row a split and a summary to read, the ROC curves, and each test patch's score."""
    input:
        unpack(boosted),
    output:
        table=table("cbcl{edition}", "Faces", "cbcl"),
        summary=TABLES / "cbcl{edition}.md",
        roc=TABLES / "cbcl{edition}_roc.csv",
        predictions=TABLES / "cbcl{edition}_predictions.csv",
        rows=WORK / "faces/cbcl{edition}.json",
    log:
        LOGS / "faces/table{edition}.log",
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        settings={"splits": plan.first("faces.splits"), "stamp": STAMP},
        code=code("error_table.py"),
    script:
        "../scripts/error_table.py"


rule draw_faces:
    """COF's channels, each method's first features, the error table and the ROC curves."""
    input:
        models=[boosting_files(method)[0].with_suffix("") for method in plan.methods("faces")],
        results=edition_results("faces"),
    output:
        channels=figure("channels", "Faces"),
        features=figure("features", "Faces"),
        haar_features=figure("haar_features", "Faces"),
        errors=figure("errors", "Faces"),
        roc=figure("roc", "Faces"),
    log:
        LOGS / "figures/faces.log",
    priority: 10
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        settings={"as_published": plan.follows_paper("faces"), "stamp": STAMP},
        code=code("draw_faces.py"),
    script:
        "../scripts/draw_faces.py"

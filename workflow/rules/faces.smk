rule faces:
    """Boost COF and Haar features on face patches."""
    input:
        plan.tables("faces"),


rule boost:
    """One method on one split."""
    input:
        patches=PATCHES,
    output:
        WORK / "faces/{method}/split-{split}.edgewise",
    log:
        LOGS / "faces/{method}-{split}.log",
    priority: first_ahead(10)
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=3000,
        runtime=60,
    params:
        settings=lambda wildcards: {
            "boosting": plan.boosting_settings(wildcards.method),
            "split": plan.face_split(wildcards.split),
        },
        code=code("boost.py"),
    script:
        "../scripts/boost.py"


rule score_faces:
    """A method's error rates and ROC curves, on the test side of every split."""
    input:
        patches=PATCHES,
        models=expand(WORK / "faces/{{method}}/split-{split}.edgewise", split=plan.face_splits()),
    output:
        WORK / "faces/{method}/scores.json",
    log:
        LOGS / "faces/{method}-scores.log",
    priority: 10
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        settings=lambda wildcards: {
            "rounds": (
                None if wildcards.method == "extended" else sorted(plan.values("faces.rounds"))
            ),
            "splits": [plan.face_split(name) for name in plan.face_splits()],
        },
        code=code("score_faces.py"),
    script:
        "../scripts/score_faces.py"


rule error_table:
    """One row a split, and a summary to read."""
    input:
        lambda wildcards: edition_results("faces", wildcards.edition),
    output:
        table=table("cbcl{edition}", "Faces", "cbcl"),
        summary=TABLES / "cbcl{edition}.md",
    log:
        LOGS / "faces/table{edition}.log",
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        stamp=STAMP,
        code=code("error_table.py"),
    script:
        "../scripts/error_table.py"

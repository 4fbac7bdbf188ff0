include: "../functions/evidence.smk"


rule evidence:
    """More splits and control experiments, which settle what the default run leaves undecided."""
    input:
        REPORT,


rule face_controls:
    """One kind of feature on a few splits of one protocol."""
    input:
        patches=PATCHES,
    output:
        rows=WORK / "evidence/faces/{job}.json",
    log:
        LOGS / "evidence/faces-{job}.log",
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=3000,
        runtime=60,
    params:
        settings=lambda wildcards: designs.face_job(plan, wildcards.job),
        code=code("boost.py"),
    script:
        "../scripts/boost.py"


rule library_controls:
    """HoC with one library, from the images to the accuracy on every split."""
    input:
        **images_of(),
        library=library_file(plan.first("library.size")),
    output:
        WORK / "evidence/libraries/{library}-{draw}.json",
    log:
        LOGS / "evidence/library-{library}-{draw}.log",
    priority: 5
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=3000,
        runtime=60,
    params:
        settings={
            "hoc": plan.hoc_settings(plan.variant("hoc")),
            "protocol": designs.library_protocol(plan),
            "costs": sorted(plan.values("categorization.C")),
        },
        cache=lambda wildcards, output: CACHE,
        code=code("library_controls.py"),
    script:
        "../scripts/library_controls.py"


rule linear_controls:
    """The linear baselines of plain LIBSVM on one split."""
    input:
        index_file=index_file(),
        hog=feature_files("hog"),
        hoc=feature_files(plan.variant("hoc")),
    output:
        WORK / "evidence/linear/{split}.json",
    log:
        LOGS / "evidence/linear-{split}.log",
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=3000,
        runtime=60,
    params:
        settings=plan.protocol(),
        code=code("linear_controls.py"),
    script:
        "../scripts/linear_controls.py"


rule answers:
    """Each question's estimates and intervals, and the rows that they come from."""
    input:
        faces=FACE_CONTROLS,
        libraries=LIBRARY_CONTROLS,
        baselines=LINEAR_CONTROLS,
        accuracy=accuracy_results(),
    output:
        **{name: TABLES / f"{name}.csv" for name in CONTROL_TABLES},
        cbcl_evidence=table("cbcl_evidence", "Evidence"),
        evidence=table("evidence", "Evidence"),
        summary=TABLES / "evidence.md",
    log:
        LOGS / "evidence/answers.log",
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        stamp=STAMP,
        code=code("answers.py"),
    script:
        "../scripts/answers.py"

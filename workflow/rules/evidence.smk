from edgewise.reproduction.planning import evidence as designs

FACE_CONTROLS = [WORK / f"evidence/faces/{job}.json" for job in designs.face_jobs(plan)]
LIBRARY_CONTROLS = [WORK / f"evidence/libraries/{job}.json" for job in designs.library_jobs(plan)]
LINEAR_CONTROLS = [WORK / f"evidence/linear/{split}.json" for split in designs.linear_jobs(plan)]


rule evidence:
    """More splits and control experiments, which settle what the default run leaves undecided."""
    input:
        FACE_CONTROLS,
        LIBRARY_CONTROLS,
        LINEAR_CONTROLS,


rule face_controls:
    """One kind of feature on a few splits of one protocol."""
    input:
        patches=PATCHES,
    output:
        WORK / "evidence/faces/{job}.json",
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
        code=code("face_controls.py"),
    script:
        "../scripts/face_controls.py"


rule library_controls:
    """HoC with one library, from the images to the accuracy on every split."""
    input:
        index_file=WORK / "index/classes.json",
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
            "hoc": plan.hoc_settings(plan.methods("categorization")[1]),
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
        index_file=WORK / "index/classes.json",
        hog=expand(WORK / "features/hog/shard-{shard}.npy", shard=SHARDS),
        hoc=expand(
            WORK / "features/{d}/shard-{shard}.npy",
            d=plan.methods("categorization")[1],
            shard=SHARDS,
        ),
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
        settings=designs.linear_protocol(plan),
        code=code("linear_controls.py"),
    script:
        "../scripts/linear_controls.py"

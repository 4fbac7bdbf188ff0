rule extended:
    """The strongest version of each method, on the same splits."""
    input:
        plan.tables("extended"),
        REPORT,


rule learn_vocabulary:
    """Layer 3: the typical neighbourhoods of the general images."""
    input:
        index_file=WORK / "index/general.json",
        images=unpacked("general"),
        library=RESULTS / f"library/{plan.first('library.size')}-parts.edgewise",
    output:
        RESULTS / "library/vocabulary.edgewise",
    log:
        LOGS / "extended/vocabulary.log",
    priority: 40
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=3000,
        runtime=10,
    params:
        settings={
            "count": plan.first("library.count"),
            "long_side": plan.first("library.long_side"),
            "samples": plan.first("extended.samples"),
        },
        code=code("learn_vocabulary.py"),
    script:
        "../scripts/learn_vocabulary.py"


rule ablate_hoc:
    """What each step gains, by cross-validation inside the first split's training images."""
    input:
        **images_of(),
        vocabulary=vocabulary_file(),
    output:
        table=table("ablation_hoc", "Extended"),
        summary=TABLES / "ablation_hoc.md",
    log:
        LOGS / "extended/ablation-hoc.log",
    priority: 20
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        settings={
            "long_side": plan.first("extended.long_side"),
            "C": plan.first("categorization.C"),
            "protocol": plan.protocol(),
            "stamp": STAMP,
        },
        code=code("ablate_hoc.py"),
    script:
        "../scripts/ablate_hoc.py"


rule ablate_cof:
    """What each step gains, on patches held out from the training side."""
    input:
        patches=PATCHES,
    output:
        table=table("ablation_cof", "Extended"),
        summary=TABLES / "ablation_cof.md",
    log:
        LOGS / "extended/ablation-cof.log",
    priority: 20
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        settings={
            "boosting": plan.boosting_settings("extended"),
            "split": plan.face_split("official" if plan.dataset("patches") else "0"),
            "stamp": STAMP,
        },
        code=code("ablate_cof.py"),
    script:
        "../scripts/ablate_cof.py"


rule shipped:
    """Fail unless the package's library and vocabulary agree with those learnt here."""
    input:
        library=RESULTS / "library/77-parts.edgewise",
        vocabulary=RESULTS / "library/vocabulary.edgewise",
    log:
        LOGS / "library/shipped.log",
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        code=code("shipped.py"),
    script:
        "../scripts/shipped.py"

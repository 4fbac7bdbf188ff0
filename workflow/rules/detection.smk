from edgewise.reproduction.planning.box_sets import boxes_listing


rule detection:
    """Train and score a detector on the user's boxed data sets, or else on UIUC's cars."""
    input:
        plan.tables("detection"),
        REPORT,


rule train_detector:
    """Train on the crops alone, with the defaults that users get."""
    input:
        WORK / "index/vehicles.json",
    output:
        RESULTS / "detector.edgewise",
    log:
        LOGS / "detection/train.log",
    priority: 60
    conda:
        CONDA
    threads: 2
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        settings={"random_state": config["seed"], **plan.given("detection", "rounds")},
        code=code("train_detector.py"),
    script:
        "../scripts/train_detector.py"


rule score_detector:
    """Scan the scenes at all scales, and score them by the data set's own rule."""
    input:
        detector=RESULTS / "detector.edgewise",
        folder=plan.folder("vehicles"),
    output:
        table=table("uiuc", "Detection"),
        summary=TABLES / "uiuc.md",
        curve=figure("precision_recall", "Detection"),
        samples=figure("detections", "Detection"),
    log:
        LOGS / "detection/score.log",
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        stamp=STAMP,
        code=code("score_detector.py"),
    script:
        "../scripts/score_detector.py"


rule train_on_boxes:
    """Train a detector on a user's boxed data set, and score it on images that it has not seen."""
    output:
        detector=RESULTS / "detectors/{boxed}.edgewise",
        table=table("detection_{boxed}", "Detection", "detection"),
        curves=figure("curves_{boxed}", "Detection", "curves"),
        samples=figure("samples_{boxed}", "Detection", "samples"),
    log:
        LOGS / "detection/boxes-{boxed}.log",
    wildcard_constraints:
        boxed=one_of(plan.box_sets),
    priority: 60
    conda:
        CONDA
    threads: 2
    resources:
        mem_mb=3000,
        runtime=30,
    params:
        source=lambda wildcards: str(Path(plan.box_sets[wildcards.boxed]).expanduser()),
        listing=lambda wildcards: boxes_listing(
            plan.box_sets[wildcards.boxed], config["skip_unreadable"]
        ),
        settings={"random_state": config["seed"], **plan.given("detection", "rounds")},
        skip_unreadable=config["skip_unreadable"],
        stamp=STAMP,
        code=code("train_on_boxes.py"),
    script:
        "../scripts/train_on_boxes.py"

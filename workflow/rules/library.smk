rule library:
    """Learn the library of layer-2 compositions."""
    input:
        expand(RESULTS / "library/{size}-parts.edgewise", size=plan.values("library.size")),


rule learn_parts:
    """Gabor layer, co-occurrence maps, peaks, counting and selection."""
    input:
        WORK / "index/general.json",
        unpacked("general"),
    output:
        RESULTS / "library/{size}-parts.edgewise",
    log:
        LOGS / "library/{size}.log",
    priority: 40
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        settings={key: config["library"][key] for key in ("count", "long_side")},
        code=code("learn_parts.py"),
    script:
        "../scripts/learn_parts.py"

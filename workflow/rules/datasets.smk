rule datasets:
    """Download, verify and unpack the data sets, and check users' images."""
    input:
        list(map(index_file, plan.class_sets)) if "categorization" in plan.experiments() else [],
        [WORK / "index/general.json"]
        if "categorization" in plan.experiments() and not plan.uses_shipped()
        else [],
        [PATCHES] if "faces" in plan.experiments() else [],


rule demo_archives:
    """Cut tiny stand-ins for the data sets from scikit-image's pictures."""
    output:
        expand(
            RESOURCES / "archives/demo-{name}.tar.gz",
            name=["caltech101", "bsds500", "cbcl", "uiuc"],
        ),
    log:
        LOGS / "datasets/demo.log",
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        code=code("demo_archives.py"),
    script:
        "../scripts/demo_archives.py"


rule unpack:
    """Fetch an archive, verify it and write out its images."""
    input:
        lambda wildcards: (
            rules.demo_archives.output if wildcards.dataset.startswith("demo-") else []
        ),
    output:
        directory(RESOURCES / "datasets/{dataset}"),
    log:
        LOGS / "datasets/{dataset}.log",
    wildcard_constraints:
        dataset="(demo-)?(caltech101|bsds500|uiuc)",
    priority: 50
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=1000,
        runtime=60,
    params:
        # Taking `output` keeps this out of the rerun check: any verified copy is the same data.
        source=lambda wildcards, output: plan.archive_source(wildcards.dataset),
        code=code("unpack.py"),
    script:
        "../scripts/unpack.py"


rule unpack_patches:
    """The same for CBCL, whose 31,022 tiny files become one array."""
    input:
        lambda wildcards: (
            rules.demo_archives.output if wildcards.dataset.startswith("demo-") else []
        ),
    output:
        RESOURCES / "datasets/{dataset}.npz",
    log:
        LOGS / "datasets/{dataset}.log",
    wildcard_constraints:
        dataset="(demo-)?cbcl",
    priority: 50
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=1000,
        runtime=60,
    params:
        # Taking `output` keeps this out of the rerun check: any verified copy is the same data.
        source=lambda wildcards, output: plan.archive_source(wildcards.dataset),
        code=code("unpack_patches.py"),
    script:
        "../scripts/unpack_patches.py"


rule index:
    """List a folder's images, name those that cannot be read, and find near copies."""
    input:
        lambda wildcards: unpacked(wildcards.role),
    output:
        WORK / "index/{role}.json",
    log:
        LOGS / "datasets/index-{role}.log",
    wildcard_constraints:
        role=one_of(plan.sources),
    priority: 50
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        settings=lambda wildcards: {
            "dataset": plan.dataset(wildcards.role),
            "folder": str(plan.folder(wildcards.role)),
            "has_classes": wildcards.role.startswith("classes-"),
            "skip_unreadable": config["skip_unreadable"],
        },
        listing=lambda wildcards: listing(plan, wildcards.role),
        cache=lambda wildcards, output: CACHE,
        code=code("index.py"),
    script:
        "../scripts/index.py"


rule stack_patches:
    """Read a user's positive and negative patches into one array."""
    input:
        positives=WORK / "index/positives.json",
        negatives=WORK / "index/negatives.json",
    output:
        WORK / "patches.npz",
    log:
        LOGS / "datasets/patches.log",
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        code=code("stack_patches.py"),
    script:
        "../scripts/stack_patches.py"

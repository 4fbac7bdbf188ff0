include: "../functions/categorization.smk"


rule categorization:
    """Compare the methods on each data set."""
    input:
        plan.tables("categorization"),


rule pairwise:
    """Each distance and inner product once, for all splits and training sizes."""
    input:
        lambda wildcards: feature_files(wildcards.descriptor, wildcards.name),
    output:
        directory(WORK / "pairwise/{name}/{descriptor}"),
    log:
        LOGS / "categorization/{name}-{descriptor}-pairwise.log",
    priority: 20
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        code=code("pairwise.py"),
    script:
        "../scripts/pairwise.py"


rule classify:
    """One descriptor, or a sum of them, on a run of splits, with each kernel and training size."""
    input:
        unpack(classify_inputs),
    output:
        WORK / "categorization/{name}/{method}/splits-{splits}.json",
    log:
        LOGS / "categorization/{name}-{method}-{splits}.log",
    wildcard_constraints:
        method=rf"(?!(?:{one_of(RECIPES)})/)[\w+-]+",
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=4000,
        runtime=120,
    params:
        settings=lambda wildcards: {
            "method": plain_name(wildcards.method),
            "C": sorted(plan.values("categorization.C")),
            "protocol": plan.protocol(),
        },
        own=own_parts,
        cache=lambda wildcards, output: CACHE,
        code=code("classify.py"),
    script:
        "../scripts/classify.py"


rule train_recipe:
    """What `edgewise train` trains, on a split at each training size."""
    input:
        unpack(lambda wildcards: images_of(wildcards.name)),
        shipped=sorted(plan.shipped("library").parent.glob("*.edgewise")),
    output:
        WORK / "categorization/{name}/{method}/splits-{splits}.json",
    log:
        LOGS / "categorization/{name}-{method}-{splits}.log",
    wildcard_constraints:
        method=one_of(RECIPES),
    priority: 15
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=6000,
        runtime=240,
    params:
        settings={"protocol": plan.protocol()},
        own=own_parts,
        code=training_code,
    script:
        "../scripts/train_recipe.py"


rule accuracy_table:
    """One row a split, and a summary to read."""
    input:
        index_file=index_file("{name}"),
        results=lambda wildcards: result_files(
            "categorization",
            ["extended"] if wildcards.edition else plan.compared(),
            wildcards.name,
        ),
    output:
        table=table("{name}{edition}", "Categorization", "caltech101"),
        summary=TABLES / "{name}{edition}.md",
        predictions=TABLES / "{name}{edition}_predictions.csv",
        rows=accuracy_results("{name}", "{edition}")[0],
    log:
        LOGS / "categorization/{name}{edition}-table.log",
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        settings=lambda wildcards: {
            "splits": split_count(wildcards.name),
            "protocol": plan.protocol(),
            "stamp": STAMP,
        },
        order=lambda wildcards: [] if wildcards.edition else plan.compared(),
        code=code("accuracy_table.py"),
    script:
        "../scripts/accuracy_table.py"


rule comparison:
    """The methods over all data sets, with each pair's difference and its interval."""
    input:
        indexes=list(map(index_file, plan.class_sets)),
        results=[file for name in plan.class_sets for file in accuracy_results(name)],
    output:
        accuracies=[table("comparison", "Categorization"), TABLES / "comparison.md"],
        differences=[table("differences", "Categorization"), TABLES / "differences.md"],
    log:
        LOGS / "categorization/comparison.log",
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        settings={"datasets": list(plan.class_sets), "stamp": STAMP},
        code=code("comparison.py"),
    script:
        "../scripts/comparison.py"

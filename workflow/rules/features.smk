include: "../functions/features.smk"


rule features:
    """Describe every image with each descriptor that the methods use."""
    input:
        [feature_files(each, name) for name in plan.class_sets for each in plan.descriptors()],


rule describe:
    """A built-in descriptor for a share of the images, through the per-image cache."""
    input:
        unpack(lambda wildcards: images_of(wildcards.name) | learnt_files(wildcards.descriptor)),
    output:
        WORK / "features/{name}/{descriptor}/shard-{shard}.npy",
    log:
        LOGS / "features/{name}-{descriptor}-{shard}.log",
    wildcard_constraints:
        descriptor=one_of(REGISTRY) + r"|hoc-\d+-\d+-\d+x\d+",
    priority: first_ahead(30)
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        settings=lambda wildcards: plan.descriptor_settings(wildcards.descriptor),
        descriptor=lambda wildcards: plain_name(wildcards.descriptor),
        shards=len(SHARDS),
        cache=lambda wildcards, output: CACHE,
        code=describing_code,
    script:
        "../scripts/describe.py"


rule try_descriptor:
    """Meet the faults of a user's descriptor before long work starts, and see if it learns."""
    input:
        unpack(lambda wildcards: images_of(wildcards.name)),
    output:
        WORK / "features/{name}/{descriptor}/traits.json",
    log:
        LOGS / "features/{name}-{descriptor}-trial.log",
    priority: 1000
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        settings=lambda wildcards: own_settings(wildcards.descriptor),
        # Any training images will do, so other splits are no reason to describe again.
        protocol=lambda wildcards, output: plan.protocol(),
        cache=lambda wildcards, output: CACHE,
        code=code("try_descriptor.py"),
    script:
        "../scripts/try_descriptor.py"


rule describe_own:
    """The same as `describe` for a user's descriptor. One that learns leaves no rows here."""
    input:
        unpack(lambda wildcards: images_of(wildcards.name)),
        traits=rules.try_descriptor.output[0],
    output:
        WORK / "features/{name}/{descriptor}/shard-{shard}.npy",
    log:
        LOGS / "features/{name}-{descriptor}-{shard}.log",
    wildcard_constraints:
        descriptor=one_of(plan.own),
    priority: 200
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=4000,
        runtime=240,
    params:
        settings=lambda wildcards: own_settings(wildcards.descriptor),
        shards=len(SHARDS),
        cache=lambda wildcards, output: CACHE,
        code=code("describe_own.py"),
    script:
        "../scripts/describe_own.py"

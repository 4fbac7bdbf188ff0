from edgewise.reproduction.planning.evidence import boosting_job


def boosting_priority(wildcards):
    """One job goes ahead of all others, so that the rest find the kernels compiled."""
    is_first = wildcards.method.startswith("cof") and wildcards.protocol == "paper"
    return 140 if is_first else 25


def boosted(wildcards):
    files = result_files("faces", ["extended"] if wildcards.edition else plan.methods("faces"))
    return {"results": files, "scores": [file.with_suffix("") for file in files]}

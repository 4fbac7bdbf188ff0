def classify_inputs(wildcards):
    parts = wildcards.method.split("+")
    matrices = [WORK / f"pairwise/{wildcards.name}/{part}" for part in parts]
    return images_of(wildcards.name) | {"matrices": matrices}


def own_parts(wildcards):
    return {part: own_settings(part) for part in wildcards.method.split("+") if part in plan.own}


def training_code(wildcards, script=script_file("train_recipe.py")):
    return code_of(script, *(entry.module for entry in REGISTRY.values()))

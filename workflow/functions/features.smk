def learnt_files(descriptor):
    """What the workflow learns for a built-in descriptor, in place of what the package ships."""
    if plain_name(descriptor) == "hoc":
        return {"library": library_file(descriptor.split("-")[1])}
    return {"vocabulary": vocabulary_file()} if descriptor == "extended" else {}


def own_settings(descriptor):
    source = plan.own[descriptor]
    return {"name": descriptor, "source": source, "code": own_code(descriptor, source)}


def describing_code(wildcards, script=script_file("describe.py")):
    return code_of(script, REGISTRY[plain_name(wildcards.descriptor)].module)

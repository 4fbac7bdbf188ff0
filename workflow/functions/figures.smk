def drawn(wildcards):
    return wildcards.suffix[1:] or USUAL_NAME

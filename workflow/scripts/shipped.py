from edgewise.errors import InputError
from edgewise.hoc.parts import Parts
from edgewise.hoc.vocabulary import Vocabulary
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    for kind, file in [(Parts, snakemake.input.library), (Vocabulary, snakemake.input.vocabulary)]:
        if not kind.load(file).agrees_with(kind.default()):
            raise InputError(f"{file} differs from the one that ships in the package.")

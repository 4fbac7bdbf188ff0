from edgewise.estimators.detector import Detector
from edgewise.reproduction.datasets.index import ImageIndex
from edgewise.reproduction.logs import logged

with logged(snakemake.log[0]):
    paths = ImageIndex.load(snakemake.input[0]).paths
    positives, negatives = (
        [path for path in paths if path.match(f"TrainImages/{kind}-*")] for kind in ("pos", "neg")
    )
    detector = Detector(n_jobs=snakemake.threads, **snakemake.params.settings)
    detector.fit_crops(positives, negatives).save(snakemake.output[0])

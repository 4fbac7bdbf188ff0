# The papers' protocol. config/README.md explains every key.
# Settings marked "sweep" also take a list: the first value gives the main results.

results: results
resources: resources # data sets, downloads and the per-image cache
archives: null # a folder that holds the archives; nothing is downloaded then
mirrors: {} # URLs to use instead of a data set's own
experiments: auto
seed: 0
skip_unreadable: false
shards: 4 # jobs that share the describing of images; more for more cores

descriptors: {} # your own, as in {lbp: "mine:make", dino: dinov2.onnx}

library:
  images: bsds500 # or a folder of general photographs
  count: 250
  size: 77 # sweep
  long_side: 300

hoc:
  long_side: 300 # sweep; images are scaled to this before parts are detected
  partitions: 2x6 # sweep; rings x sectors
  gate: 0.1
  covariance_scale: 0.25

hog:
  side: 64

categorization:
  images: caltech101 # or a folder with a folder for each class
  datasets: {} # several by name, as in {caltech101: caltech101, trash: data/trashnet}
  methods: [hog, hoc, hoc+hog] # descriptors, sums of them, and strong: what `edgewise train` trains
  train_per_class: [5, 10, 15, 20, 25, 30] # the smallest class needs one image more
  test_per_class: 15
  splits: 10
  C: 10 # or a list to choose from by cross-validation inside the training images

faces:
  patches: cbcl # or {positives: FOLDER, negatives: FOLDER}
  train_positives: 2000 # all other patches are tested
  train_negatives: 5000
  splits: 5
  rounds: [50, 100, 200]
  candidates: 10000 # sweep; time grows in proportion
  orientations: 2 # sweep; the paper's B
  gradient: printed # Eq. 5 to the letter; "absolute" takes g |cos(d - c)|

extended:
  long_side: 300 # about five times the images' own long side, up to 300
  samples: 50000
  rounds: null # null keeps the package's default
  copies: null

detection:
  data: uiuc # or anything that `edgewise train-detector` reads
  datasets: {} # several by name, as in {cells: data/bccd}
  rounds: null

evidence:
  splits: 40 # random splits of Haar and COF
  control_splits: 15 # splits for each variant of COF, and splits that keep near copies together
  repeats: 5 # seeds on the official split, random libraries, and splits for the linear baselines

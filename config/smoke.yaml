# Every stage on tiny demo data, offline. Its numbers say nothing about the papers.

results: results/smoke
resources: results/smoke/resources
experiments: [categorization, faces, evidence, extended, detection]
shards: 1

library:
  images: demo-bsds500
  count: 24
  size: 12
  long_side: 160

hoc:
  long_side: 128

categorization:
  images: demo-caltech101
  train_per_class: [3, 6]
  test_per_class: 6
  splits: 2

faces:
  patches: demo-cbcl
  train_positives: 50
  train_negatives: 150
  splits: 2
  rounds: [5, 10]
  candidates: 200

extended:
  long_side: 64
  samples: 2000
  rounds: 20
  copies: 2

detection:
  data: demo-uiuc
  rounds: 32

evidence:
  splits: 3
  control_splits: 2
  repeats: 2

$schema: https://json-schema.org/draft/2020-12/schema
description: The workflow's configuration. config/README.md explains each key.

$defs:
  path: &path {type: string, minLength: 1, description: a path}
  flag: &flag {type: boolean, description: true or false}
  count: &count {type: integer, minimum: 1, description: a whole number from 1 up}
  splits: &splits {type: integer, minimum: 1, maximum: 1000, description: a whole number from 1 to 1000}
  urls: &urls {type: array, items: {type: string, pattern: "^https?://"}, description: a list of URLs}
  # Keywords for one value and for a list sit side by side: each applies to its own type only.
  list: &list {minItems: 1, uniqueItems: true}
  size: &size {type: integer, minimum: 1, maximum: 1000}
  side: &side {type: integer, minimum: 32, maximum: 2000}
  partitions: &partitions {type: string, pattern: "^[1-8]x([1-9]|1[0-6])$"}
  cost: &cost {type: number, exclusiveMinimum: 0, maximum: 1000000}
  candidates: &candidates {type: integer, minimum: 1, maximum: 1000000}
  orientations: &orientations {type: integer, minimum: 0, maximum: 16}

type: object
additionalProperties: false
properties:
  results: &ours {<<: *path, pattern: "^[^{}]*$", description: a path without braces}
  resources: *ours
  archives: {<<: *path, type: [string, "null"]}
  mirrors:
    type: object
    additionalProperties: false
    properties: {caltech101: *urls, bsds500: *urls, cbcl: *urls, uiuc: *urls}
  experiments:
    <<: *list
    type: [string, array]
    pattern: ^(auto|categorization|faces|extended|detection|evidence)$
    items: {enum: [categorization, faces, extended, detection, evidence]}
    description: auto, or some of categorization, faces, extended, detection and evidence
  seed: {type: integer, minimum: 0, description: a whole number from 0 up}
  skip_unreadable: *flag
  shards: *splits

  descriptors:
    type: object
    propertyNames: &name {pattern: '^\w[\w-]*$'}
    additionalProperties: {type: string, pattern: '^\w+(\.\w+)*:\w+$|.\.(onnx|ONNX)$'}
    description: >-
      names of letters, digits, _ and -, each with its "module:function", as in {lbp: "mine:make"}
      for the function make in mine.py, or with a network's .onnx file

  library:
    type: object
    additionalProperties: false
    properties:
      images: *path
      count: *count
      size:
        <<: [*list, *size]
        type: [integer, array]
        items: *size
        description: a whole number from 1 to 1000, or a list of different ones
      long_side: {<<: *side, description: a whole number from 32 to 2000}

  hoc:
    type: object
    additionalProperties: false
    properties:
      long_side:
        <<: [*list, *side]
        type: [integer, array]
        items: *side
        description: a whole number from 32 to 2000, or a list of different ones
      partitions:
        <<: [*list, *partitions]
        type: [string, array]
        items: *partitions
        description: rings x sectors, from 1x1 to 8x16, or a list of different ones
      gate: {type: number, minimum: 0, maximum: 1, description: a number from 0 to 1}
      covariance_scale: {type: number, minimum: 0.001, maximum: 100, description: a number from 0.001 to 100}

  hog:
    type: object
    additionalProperties: false
    properties:
      side: {type: integer, minimum: 16, maximum: 256, multipleOf: 8, description: a multiple of 8 from 16 to 256}

  categorization:
    type: object
    additionalProperties: false
    properties:
      images: *path
      datasets: &datasets
        type: object
        propertyNames: *name
        additionalProperties: *path
        description: "names of letters, digits, _ and -, each with its folder, as in {trash: data/trashnet}"
      methods:
        <<: *list
        type: [string, array]
        items: {type: string}
        description: a list of different methods, as in [hog, hoc+hog, strong]
      train_per_class: &counts
        <<: [*list, *count]
        type: [integer, array]
        items: *count
        description: a whole number from 1 up, or a list of different ones
      test_per_class: *count
      splits: *splits
      C:
        <<: [*list, *cost]
        type: [number, array]
        items: *cost
        description: a number above 0 and up to a million, or a list of different ones

  faces:
    type: object
    additionalProperties: false
    properties:
      patches:
        type: [string, object]
        pattern: ^(demo-)?cbcl$
        additionalProperties: false
        required: [positives, negatives]
        properties: {positives: *path, negatives: *path}
        description: "cbcl, or {positives: FOLDER, negatives: FOLDER}"
      train_positives: *count
      train_negatives: *count
      splits: *splits
      rounds: *counts
      candidates:
        <<: [*list, *candidates]
        type: [integer, array]
        items: *candidates
        description: a whole number from 1 to a million, or a list of different ones
      orientations:
        <<: [*list, *orientations]
        type: [integer, array]
        items: *orientations
        description: a whole number from 0 to 16, or a list of different ones
      gradient: {enum: [absolute, printed], description: absolute or printed}

  extended:
    type: object
    additionalProperties: false
    properties:
      long_side: {<<: *side, description: a whole number from 32 to 2000}
      samples: {type: integer, minimum: 1000, maximum: 1000000, description: a whole number from 1000 to a million}
      rounds: &rounds {<<: *count, type: [integer, "null"]}
      copies: {type: [integer, "null"], minimum: 0, maximum: 100, description: a whole number from 0 to 100}

  detection:
    type: object
    additionalProperties: false
    properties:
      data: *path
      datasets: *datasets
      rounds: *rounds

  evidence:
    type: object
    additionalProperties: false
    properties:
      splits: &several {type: integer, minimum: 2, maximum: 1000, description: a whole number from 2 to 1000}
      control_splits: *several
      repeats: *several

# For `--sdm conda`. Jobs import edgewise itself from where Snakemake found it.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - imagecodecs>=2024.9.22
  - jinja2>=3.1
  - joblib>=1.4
  - matplotlib-base>=3.9
  - numba=0.68
  - numpy>=2.0
  - pandas>=2.2
  - pillow>=11.3
  - platformdirs>=4
  - pooch>=1.8
  - requests>=2.32
  - scikit-image>=0.25
  - scikit-learn>=1.7
  - scipy>=1.13
  - tabulate>=0.9
  - threadpoolctl>=3.5
  - tifffile>=2025.1.10
  - tqdm>=4.66
  - pip
  - pip:
      - libsvm-official==3.37.0

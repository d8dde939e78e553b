# The tools that gridsift is measured against. See docs/benchmarks.md.
name: gridsift-peers
channels: [conda-forge]
dependencies:
  - python=3.12
  - h5py
  - lightgbm
  - pandas
  - pyarrow
  - python-xxhash
  - pytorch=*=cpu*
  - scikit-learn
  - threadpoolctl
  - xgboost

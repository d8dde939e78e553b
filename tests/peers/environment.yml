# The tools that gridsift is measured against. See docs/benchmarks.md.
name: gridsift-peers
channels: [conda-forge]
dependencies:
  - python=3.12
  - catboost
  - h5py
  - lightgbm
  - pandas
  - pyarrow
  - python-xxhash
  - pytorch=*=cpu*
  - scikit-learn=1.7  # the latest that scikit-learn-intelex fits
  - scikit-learn-intelex
  - threadpoolctl
  - xgboost

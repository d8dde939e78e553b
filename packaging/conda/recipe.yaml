# rattler-build build --recipe packaging/conda -c conda-forge
context:
  version: "0.2.0"

package:
  name: gridsift
  version: ${{ version }}

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script:
    - export CMAKE_GENERATOR=Ninja CMAKE_PREFIX_PATH=$PREFIX
    # The prefix in these two paths is replaced when the package is installed.
    - >-
      $PYTHON -m pip install . --no-build-isolation --no-deps
      -C cmake.define.GRIDSIFT_DUCKDB=$PREFIX/lib/libduckdb.so
      -C cmake.define.MPIEXEC_EXECUTABLE=$PREFIX/bin/mpiexec

requirements:
  build:
    - c-compiler
    - cmake >=3.22
    - ninja
    - pkg-config
  host:
    - python
    - pip
    - scikit-build-core >=0.10
    - openmpi
    # HDF5 2 and pyarrow each want their own version of the AWS libraries.
    - hdf5 1.14.* mpi_openmpi*
    - scalapack
    - openblas
    - popt
    - jansson
    - xxhash
    - zlib
    - zstd
    - xz
    - bzip2
    - libzip
  run:
    - python
    - numpy >=1.24
    - pandas >=1.5
    - pyarrow >=16
    - libduckdb >=1.4
    - openmpi
    - scalapack
    - libopenblas
    - popt
    - jansson
    - xxhash
    - tzdata
  run_constraints:
    - scikit-learn >=1.6

tests:
  - script:
      - gridsift simulate --meters 500 --days 60 -o town.parquet
      - python -c "import gridsift; assert gridsift.train('town.parquet', ranks=2).result['ranks'] == 2"

about:
  license: MIT
  license_file: LICENSE
  summary: Finds electricity theft in smart-meter data, and tells a crew whom to visit and why

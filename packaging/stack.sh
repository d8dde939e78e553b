# shellcheck shell=bash
# Installs the compiler and libraries: Debian's with root or sudo, otherwise conda-forge's.
# Source it from the project's root. It leaves CMake's options in stack_cmake_options.

debian_build=(gcc libc6-dev cmake ninja-build pkg-config openmpi-bin libopenmpi-dev
    libhdf5-openmpi-dev libscalapack-openmpi-dev libopenblas-dev libpopt-dev libjansson-dev
    libxxhash-dev zlib1g-dev libzstd-dev liblzma-dev libbz2-dev libzip-dev libxlsxwriter-dev tzdata)
debian_test=(libcmocka-dev python3-pytest python3-numpy python3-h5py python3-sklearn python3-mpi4py libsimgrid-dev
    g++ make zstd git file man-db dpkg-dev chromium iproute2 munge slurmctld slurmd slurm-client
    slurm-wlm-basic-plugins)
conda_build=(c-compiler cmake ninja pkg-config openmpi 'hdf5=*=mpi_openmpi*' scalapack openblas popt
    jansson xxhash zlib zstd xz bzip2 libzip)
conda_test=(cmocka 'python=3.11' pytest numpy h5py scikit-learn mpi4py)
# For the tests of Parquet and of the Python package. Debian's are too old, or missing.
conda_python=('python=3.11' pytest pandas pyarrow polars python-duckdb 'scikit-learn>=1.6' mypy pip
    scikit-build-core nbclient ipykernel)

# Prints those of its arguments that are not installed.
missing_debian_packages() {
    local package
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            echo "$package"
    done
}

# Fails without asking for anything if this user cannot install packages.
install_debian_packages() {
    local missing become=()
    command -v apt-get >/dev/null || return 1
    mapfile -t missing < <(missing_debian_packages "$@")
    ((${#missing[@]})) || return 0
    if ((EUID)); then
        command -v sudo >/dev/null || return 1
        sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; } || return 1
        become=(sudo)
    fi
    echo "== Installing ${missing[*]}"
    "${become[@]}" apt-get update -qq || exit 1
    "${become[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null || exit 1
}

# install_conda_prefix FOLDER PACKAGE... Fails without conda, or if it cannot install them.
install_conda_prefix() {
    local prefix=$1 conda verb=create
    shift
    conda=$(command -v micromamba || command -v mamba || command -v conda) || return 1
    if [[ $(cat "$prefix/packages" 2>/dev/null) != "$*"* ]]; then
        echo "== Installing $* from conda-forge in $prefix"
        [[ -d $prefix/conda-meta ]] && verb=install
        "$conda" "$verb" -y -q -p "$prefix" --override-channels -c conda-forge "$@" || return 1
        echo "$*" >"$prefix/packages"
    fi
}

install_conda_packages() {
    local prefix=$PWD/.stack
    install_conda_prefix "$prefix" "$@" || return 1
    PATH=$prefix/bin:$PATH
    stack_cmake_options=(-DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_C_COMPILER="$prefix/bin/cc"
        -DCMAKE_INSTALL_RPATH="$prefix/lib" -DGRIDSIFT_TEST_PYTHON="$prefix/bin/python3")
}

# install_stack demo|test. GRIDSIFT_STACK=conda takes conda-forge's stack even with root.
install_stack() {
    local debian=("${debian_build[@]}") conda=("${conda_build[@]}")
    if [[ $1 == test ]]; then
        debian+=("${debian_test[@]}")
        conda+=("${conda_test[@]}")
        install_conda_prefix "$PWD/.python" "${conda_python[@]}" ||
            echo "== Without conda-forge's Python, the tests in tests/python will be skipped"
    fi
    # Debian 12 has no library for Parquet.
    install_conda_prefix "$PWD/.duckdb" 'libduckdb>=1.4' ||
        echo "== Without conda-forge's libduckdb, gridsift will not read or write Parquet"
    # shellcheck disable=SC2034 # the caller reads it
    stack_cmake_options=(-DGRIDSIFT_TEST_PYTHON=/usr/bin/python3)
    if [[ ${GRIDSIFT_STACK:-} != conda && ! -d .stack ]] && install_debian_packages "${debian[@]}"; then
        return
    fi
    install_conda_packages "${conda[@]}" && return
    echo "quickstart: it needs root or sudo on Debian, or else micromamba or conda." >&2
    echo "The Debian packages are: ${debian[*]}" >&2
    exit 1
}

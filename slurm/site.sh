# shellcheck shell=bash disable=SC2034 # the other scripts read these
# Everything that differs from one cluster to another. Edit this file, or put the lines that you
# change in a file of your own and give its full path in GRIDSIFT_SITE.

account=   # empty: your default
partition= # empty: the cluster's default

nodes=2
ranks_per_node=16 # at most one a core
memory_per_node=  # such as 120G; empty: the partition's default
time_limit=04:00:00

# Training saves and requeues itself this long before its time limit, and at most this often. The
# warning never takes more than a quarter of the limit.
warning_seconds=300
most_requeues=50

# The program's full path. Empty: the one built or installed with these scripts, or else on PATH.
gridsift=${GRIDSIFT:-}
mpi_plugin=pmix # pmix for Open MPI, pmi2 for MPICH; `srun --mpi=list` must show it

# Runs at the start of every job.
load_modules() {
    : # module load openmpi hdf5 scalapack openblas
}

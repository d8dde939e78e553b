#!/bin/bash
# ingest.sbatch FOLDER INPUT... [OPTION...]: makes FOLDER/meters.h5.
#SBATCH --job-name=ingest
# shellcheck source=slurm/job.sh
. "${GRIDSIFT_SLURM:-slurm}/job.sh" || exit

launch ingest "$@" -o "$folder/meters.h5" --json "$folder/meters.json"

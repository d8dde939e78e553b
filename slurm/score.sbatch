#!/bin/bash
# score.sbatch FOLDER MODEL INPUT... [OPTION...]: makes FOLDER/suspects.csv.
#SBATCH --job-name=score
# shellcheck source=slurm/job.sh
. "${GRIDSIFT_SLURM:-slurm}/job.sh" || exit

launch score "$@" -o "$folder/suspects.csv" --json "$folder/suspects.json"

#!/bin/bash
# explain.sbatch FOLDER MODEL INPUT... --meter ID[,ID...] [OPTION...]: makes FOLDER/explained.html.
#SBATCH --job-name=explain
# shellcheck source=slurm/job.sh
. "${GRIDSIFT_SLURM:-slurm}/job.sh" || exit

launch explain "$@" --report "$folder/explained.html" --json "$folder/explained.json"

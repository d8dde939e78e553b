#!/bin/bash
# backtest.sbatch FOLDER INPUT... --labels FILE --start DATE [OPTION...]: makes FOLDER/backtest.csv.
#SBATCH --job-name=backtest
# shellcheck source=slurm/job.sh
. "${GRIDSIFT_SLURM:-slurm}/job.sh" || exit

launch backtest "$@" -o "$folder/backtest.csv" --json "$folder/backtest.json"

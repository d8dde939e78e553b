#!/bin/bash
# balance.sbatch FOLDER INPUT... --areas FILE --supply FILE [OPTION...]: makes losses.csv,
# balance-suspects.csv and balance.html in FOLDER.
#SBATCH --job-name=balance
# shellcheck source=slurm/job.sh
. "${GRIDSIFT_SLURM:-slurm}/job.sh" || exit

launch balance "$@" -o "$folder/losses.csv" --suspects "$folder/balance-suspects.csv" \
    --report "$folder/balance.html" --json "$folder/balance.json"

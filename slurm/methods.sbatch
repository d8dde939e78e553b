#!/bin/bash
# methods.sbatch FOLDER METHOD,METHOD... INPUT... [OPTION...]: an array whose task N, from 0, trains
# method N into FOLDER/METHOD.h5.
#SBATCH --job-name=methods
#SBATCH --requeue --open-mode=append --signal=USR1@300
# shellcheck source=slurm/job.sh
. "${GRIDSIFT_SLURM:-slurm}/job.sh" || exit

IFS=, read -ra methods <<<"$1"
shift
method=${methods[${SLURM_ARRAY_TASK_ID:?submit it with --array}]}
train_to "$method" train "$@" --method "$method"

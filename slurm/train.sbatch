#!/bin/bash
# train.sbatch FOLDER INPUT... [OPTION...]: makes FOLDER/model.h5, and requeues itself until then.
#SBATCH --job-name=train
#SBATCH --requeue --open-mode=append --signal=USR1@300
# shellcheck source=slurm/job.sh
. "${GRIDSIFT_SLURM:-slurm}/job.sh" || exit

train_to model train "$@"

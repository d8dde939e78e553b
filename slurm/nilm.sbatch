#!/bin/bash
# nilm.sbatch FOLDER APPLIANCE HOUSE... [OPTION...]: makes FOLDER/APPLIANCE.h5, and requeues itself
# until then. Several appliances, joined by commas, make one model.
#SBATCH --job-name=nilm
#SBATCH --requeue --open-mode=append --signal=USR1@300
# shellcheck source=slurm/job.sh
. "${GRIDSIFT_SLURM:-slurm}/job.sh" || exit

option=--appliance
[[ ${1:?name an appliance} == *,* ]] && option=--appliances
train_to "$1" nilm train "$option" "$@"

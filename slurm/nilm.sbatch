#!/bin/bash
# nilm.sbatch FOLDER APPLIANCE HOUSE... [OPTION...]: makes FOLDER/APPLIANCE.h5, and requeues itself
# until then.
#SBATCH --job-name=nilm
#SBATCH --requeue --open-mode=append --signal=USR1@300
# shellcheck source=slurm/job.sh
. "${GRIDSIFT_SLURM:-slurm}/job.sh" || exit

train_to "${1:?name an appliance}" nilm train --appliance "$@"

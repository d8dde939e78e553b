# shellcheck shell=bash
# The start of every batch script. It takes the first argument as `folder`, where the results go.

# shellcheck source=slurm/settings.sh
. "$(dirname "${BASH_SOURCE[0]}")/settings.sh" || exit
load_modules || exit
set -euo pipefail
if ! command -v "$gridsift" >/dev/null; then
    echo "$gridsift: no such program on $HOSTNAME; set its full path in site.sh" >&2
    exit 1
fi

folder=$(realpath -m -- "${1:?name the folder for the results}")
mkdir -p "$folder"
shift

# Ranks that stop with a checkpoint all exit with 75, so the first must not kill the others. A rank
# that dies alone still ends the step, a minute later.
launch() {
    srun --mpi="$mpi_plugin" --kill-on-bad-exit=0 --wait=60 "$gridsift" "$@"
}

requeue() {
    local job=$SLURM_JOB_ID
    # One task of an array has the whole array's number.
    [[ ${SLURM_ARRAY_JOB_ID:-} ]] && job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
    if ((${SLURM_RESTART_COUNT:-0} >= most_requeues)); then
        echo "Not requeued, after $most_requeues times. Submit it again to resume." >&2
        return
    fi
    echo "Requeueing job $job." >&2
    scontrol requeue "$job"
}

# train_to NAME COMMAND...: makes NAME.h5 and NAME.json in the folder, in as many runs as it takes.
train_to() {
    local name=$folder/$1 status=0
    shift
    launch "$@" -o "$name.h5" --json "$name.json" --checkpoint "$name.checkpoint" || status=$?
    # The second status is that of ranks which the warning reached before they could catch it.
    if ((status == 75 || status == 128 + $(kill -l USR1))); then
        requeue
    fi
    return "$status"
}

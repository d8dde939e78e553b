#!/bin/bash
# Submits gridsift's jobs with the settings of site.sh.
set -euo pipefail

usage() {
    cat <<'END'
Usage: submit.sh [--SBATCH-OPTION=VALUE...] WORK FOLDER ARGUMENT...
Results and logs go to FOLDER. OPTION is any option of gridsift's.

  pipeline FOLDER INPUT... [OPTION...] [-- TRAIN OPTION... [-- SCORE OPTION...]]
                                                        ingest, then train, then score
  ingest   FOLDER INPUT... [OPTION...]
  train    FOLDER INPUT... [OPTION...]                  requeues itself until it is done
  score    FOLDER MODEL INPUT... [OPTION...]
  balance  FOLDER INPUT... --areas FILE --supply FILE [OPTION...]
  backtest FOLDER INPUT... --labels FILE --start DATE [OPTION...]
  explain  FOLDER MODEL INPUT... --meter ID[,ID...] [OPTION...]
  methods  FOLDER METHOD,METHOD... INPUT... [OPTION...] an array that trains each method
  nilm     FOLDER APPLIANCE HOUSE... [OPTION...]        gridsift nilm train
  strong   FOLDER NODES,NODES... METERS DAYS [OPTION...]  times the same meters on each node count
  weak     FOLDER NODES,NODES... METERS DAYS [OPTION...]  times that many meters a node
END
}

refuse() {
    echo "submit.sh: $1; submit.sh --help shows the arguments" >&2
    exit 2
}

# Slurm reads a log's path as a pattern, unless it holds a backslash.
log_pattern() {
    case $folder:$1 in
    *\\*) echo "${folder//\\/\\\\}/$1.log" ;;
    *:methods) echo "${folder//%/%%}/$1-%A_%a.log" ;;
    *) echo "${folder//%/%%}/$1-%j.log" ;;
    esac
}

# A warning as long as the limit would stop every run as soon as it starts.
warning_for() {
    local days=0 hours=0 minutes seconds
    case $1 in
    *-*) IFS=-: read -r days hours minutes seconds <<<"$1" ;;
    *:*:*) IFS=: read -r hours minutes seconds <<<"$1" ;;
    *) IFS=: read -r minutes seconds <<<"$1" ;;
    esac
    local quarter=0
    [[ $1 =~ ^[0-9][-:0-9]*$ ]] &&
        quarter=$(((((10#$days * 24 + 10#0$hours) * 60 + 10#0$minutes) * 60 + 10#0$seconds) / 4))
    echo $((quarter > 0 && quarter < warning_seconds ? quarter : warning_seconds))
}

# submit SCRIPT ARGUMENT...: adds the sbatch options in `extra`, and leaves the number in `job`.
submit() {
    local script=$1 warning=()
    shift
    case $script in train | methods | nilm) warning=(--signal="USR1@$(warning_for "$time_limit")") ;; esac
    job=$(sbatch --parsable --export=ALL --output="$(log_pattern "$script")" --open-mode=append \
        ${account:+"--account=$account"} ${partition:+"--partition=$partition"} \
        --nodes="$nodes" --ntasks-per-node="$ranks_per_node" --time="$time_limit" \
        ${memory_per_node:+"--mem=$memory_per_node"} "${warning[@]}" "${user_options[@]}" \
        "${extra[@]}" "$GRIDSIFT_SLURM/$script.sbatch" "$folder" "$@")
    job=${job%%;*}
    echo "$job $script"
}

submit_pipeline() {
    local part=0 word ingest=() train=() score=()
    for word in "$@"; do
        case $part:$word in
        [01]:--) part=$((part + 1)) ;;
        0:*) ingest+=("$word") ;;
        1:*) train+=("$word") ;;
        *) score+=("$word") ;;
        esac
    done
    submit ingest "${ingest[@]}"
    extra=(--dependency="afterok:$job" --kill-on-invalid-dep=yes)
    submit train "$folder/meters.h5" "${train[@]}"
    extra[0]=--dependency=afterok:$job
    submit score "$folder/model.h5" "$folder/meters.h5" "${score[@]}"
}

submit_methods() {
    local methods
    IFS=, read -ra methods <<<"$1"
    extra=(--array="0-$((${#methods[@]} - 1))")
    submit methods "$@"
}

# One point after the other, so that they do not compete for the file system.
submit_sweep() {
    local counts count
    [[ ${1:-} =~ ^[0-9]+(,[0-9]+)*$ && ${2:-} =~ ^[0-9]+$ && ${3:-} =~ ^[0-9]+$ ]] ||
        refuse "a sweep takes node counts, meters and days, as in 1,2,4 1000000 1034"
    IFS=, read -ra counts <<<"$1"
    shift
    for count in "${counts[@]}"; do
        extra=(--nodes="$count" ${job:+"--dependency=afterany:$job"})
        submit sweep "$work" "$@"
    done
}

GRIDSIFT_SLURM=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
export GRIDSIFT_SLURM
# shellcheck source=slurm/settings.sh
. "$GRIDSIFT_SLURM/settings.sh"

user_options=() extra=() job=
while [[ ${1:-} == -* ]]; do
    case $1 in
    --help | -h) usage && exit ;;
    --time=*) time_limit=${1#*=} ;;
    -t?*) time_limit=${1#-t} ;;
    esac
    user_options+=("$1")
    shift
done
(($# >= 3)) || refuse "name the work, a folder and the input"
work=$1 folder=$(realpath -m -- "$2")
shift 2
case $work in
pipeline | methods) plan=("submit_$work") ;;
strong | weak) plan=(submit_sweep) ;;
ingest | train | score | balance | backtest | explain | nilm) plan=(submit "$work") ;;
*) refuse "'$work' is no kind of work${user_options[*]:+, and options for sbatch need an equals sign}" ;;
esac
mkdir -p "$folder"
"${plan[@]}" "$@"

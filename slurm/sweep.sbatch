#!/bin/bash
# sweep.sbatch FOLDER strong|weak METERS DAYS [OPTION...]: times training on simulated meters, and
# adds a line to FOLDER/strong.csv or weak.csv. In a weak sweep, METERS is for each node.
#SBATCH --job-name=sweep
# shellcheck source=slurm/job.sh
. "${GRIDSIFT_SLURM:-slurm}/job.sh" || exit

kind=$1 meters=$2 days=$3
shift 3
[[ $kind == weak ]] && meters=$((10#$meters * SLURM_JOB_NUM_NODES))
# The defaults depend on the number of meters, and every point of a sweep must do the same work.
(($#)) || set -- --holdout 0.2 --validation 0 --trees 200 --leaves 63 --learning-rate 0.1

name=$folder/$kind-$SLURM_JOB_NUM_NODES
trap 'rm -f "$name-meters.h5" "$name-model.h5"' EXIT
launch simulate --meters "$meters" --days "$days" -o "$name-meters.h5"
launch train "$name-meters.h5" "$@" -o "$name-model.h5" --json "$name.json"

columns=(ranks meters read features fit communication write total checksum)
line=$SLURM_JOB_NUM_NODES
for column in "${columns[@]}"; do
    # A key's last line counts, since "imbalance" comes before "seconds" with the same keys.
    line+=,$(awk -F '[ ":,]+' -v key="$column" '$2 == key { value = $3 } END { print value }' \
        <"$name.json")
done
[[ -s $folder/$kind.csv ]] || (IFS=, && echo "nodes,${columns[*]}") >"$folder/$kind.csv"
echo "$line" >>"$folder/$kind.csv"

#!/usr/bin/env bash
# visit.sh SUSPECTS.csv plays the crews of docs/tutorial.md. It prints December's inspections as
# rows of meter_id,date,theft,reason: the planned visits, and those that the simulation made itself.
set -euo pipefail
simulation=$(dirname "$0")/simulation

awk -F, '
    FNR == 1 { file++; next }
    file == 1 { steals[$1] = $2 }
    file == 2 && $2 >= "2014-12-01" { print; visited[$1] = 1 }
    file == 3 && $5 == 1 && !($2 in visited) {
        print $2 ",2014-12-31," steals[$2] "," (/,random(,|$)/ ? "random" : "suspect")
    }' "$simulation/year.csv" "$simulation/inspections.csv" "${1:?usage: visit.sh SUSPECTS.csv}"

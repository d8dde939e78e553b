#!/usr/bin/env bash
# make_data.sh FOLDER writes the files of a simulated utility there, for docs/tutorial.md. It is the
# end of November 2014. What the utility cannot know yet goes into FOLDER/simulation.
set -euo pipefail
mkdir -p "${1:?usage: make_data.sh FOLDER}/simulation"
cp "$(dirname "$0")/visit.sh" "$1"
cd "$1"

gridsift simulate --meters 5000 --days 365 --thieves 0.06 --quiet -o simulation/year.csv \
    --inspections simulation/inspections.csv --events events.csv --customers customers.csv \
    --areas areas.csv --supply supply.csv >/dev/null
awk -F, 'NR == 1 || $2 < "2014-12-01"' simulation/inspections.csv >inspections.csv

# Like many real exports, these write a missing reading as a zero with a mark beside it.
awk -F, '
    NR == 1 {
        split($0, date)
        header = "meter_id;date;kwh;quality"
        print header >"january-to-november.csv"
        print header >"december.csv"
        next
    }
    {
        for (i = 1; i <= NF; i++)
            if (date[i] ~ /^2014/) {
                file = date[i] < "2014-12-01" ? "january-to-november.csv" : "december.csv"
                print $1 ";" date[i] ";" ($i == "" ? "0;Missing" : $i ";Actual") >file
            }
    }' simulation/year.csv

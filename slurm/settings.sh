# shellcheck shell=bash
# Reads site.sh, then the user's own settings.

scripts=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
# shellcheck source=slurm/site.sh
. "$scripts/site.sh"
if [[ ${GRIDSIFT_SITE:-} ]]; then
    # shellcheck source=/dev/null
    . "$GRIDSIFT_SITE" || exit
fi

for program in "$scripts/../build/gridsift" "$scripts/../../../bin/gridsift"; do
    [[ -z $gridsift && -x $program ]] && gridsift=$program
done
gridsift=${gridsift:-gridsift}

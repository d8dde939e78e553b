# shellcheck shell=bash
# Reads site.sh, then the user's own settings.

# shellcheck source=slurm/site.sh
. "$(dirname "${BASH_SOURCE[0]}")/site.sh"
if [[ ${GRIDSIFT_SITE:-} ]]; then
    # shellcheck source=/dev/null
    . "$GRIDSIFT_SITE"
fi

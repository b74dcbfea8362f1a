# shellcheck shell=bash
# Shared by the script that records a release's traces and the test that reads them again.

# read_figures: for each line of tscreport arguments on stdin, one line of JSON with its output.
read_figures() (
	set -o pipefail
	while read -ra arguments; do
		echo "{\"view\": \"${arguments[*]}\", \"output\":"
		timeout "${TIMEOUT_SECONDS:-60}" tscreport "${arguments[@]}" --format=json || exit
		echo '}'
	done | jq --compact-output -L "$(dirname "${BASH_SOURCE[0]}")" 'include "figures"; condense'
)

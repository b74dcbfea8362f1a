# shellcheck shell=bash source-path=SCRIPTDIR/..
# What a paused call costs, and what recording a value costs its function and the others.
source "$(dirname "$0")/../library.bash"

readonly BATCHES=15 BATCH_CALLS=50000

# [SHAPE=string] cost NAME [VARIABLE=VALUE...]
cost() {
	variant "$1" profile TSCPROF_OUTPUT="$1.bin" TSCPROF_SYMBOLS=leaf,descend_even,descend_odd "${@:2}" \
		./calls "${SHAPE:-simple}" "$BATCHES" "$BATCH_CALLS"
}

build_library callees -fno-optimize-sibling-calls
build_program calls -lcallees
variant native ./calls simple "$BATCHES" "$BATCH_CALLS"
cost default
cost paused TSCPROF_PAUSED=yes
cost others TSCPROF_ARGS=descend_even:arg1,descend_odd:ret
cost argument TSCPROF_ARGS=leaf:arg1
cost result TSCPROF_ARGS=leaf:ret
SHAPE=string cost several TSCPROF_ARGS=leaf:arg1,leaf:ret
SHAPE=string cost string TSCPROF_ARGS=leaf:arg1/str
cost distinct TSCPROF_ARGS=leaf:arg1/id
measure 9
for name in default others argument result several string distinct; do
	expect_calls leaf $((BATCHES * BATCH_CALLS)) "$name.bin"
done
expect_calls leaf null paused.bin

native=${least[native]}
heading 'Time added to each call, paused or with values'
target 'paused' "${least[paused]} - $native" '<=' 5 ns
figure 'recording' "${least[default]} - $native" ns
figure '  with its argument' "${least[argument]} - $native" ns
figure '  with its result' "${least[result]} - $native" ns
figure '  with both' "${least[several]} - $native" ns
figure '  with a string of 29 bytes' "${least[string]} - $native" ns
figure '  with an id that is new each time' "${least[distinct]} - $native" ns
for name in argument result; do
	target "with its $name / without" "(${least[$name]} - $native) / (${least[default]} - $native)" '<=' 1.3
done
target 'TSCPROF_ARGS on other functions / without' \
	"(${least[others]} - $native) / (${least[default]} - $native)" '<=' 1.03

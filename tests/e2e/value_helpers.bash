# shellcheck shell=bash
# For the tests of values that are named, on either CPU.

# Writes random.c, and `passed`: lines of FUNCTION:NAME VALUE.
make_random_program() {
	CC=cc build_program values/signatures
	./signatures "${TEST_SEED:-1}" | sort >passed
}

# Prints what trace.bin holds of each call, in the form of `passed`.
recorded_values() {
	# shellcheck disable=SC2016
	report '.calls[] | .name as $name | .values // {} | to_entries[] | "\($name):\(.key) \(.value)"' calls | sort
}

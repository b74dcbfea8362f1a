# shellcheck shell=bash
read -ra QEMU <<<"$EMULATOR"

# Whatever `profile` starts runs under the emulator, which must not load the library itself.
profile() {
	local variables=()
	while [[ $1 == *=* ]]; do
		variables+=("$1")
		shift
	done
	bounded env QEMU_SET_ENV="LD_PRELOAD=$GUEST_PRELOAD" "${variables[@]}" "${QEMU[@]}" "$@"
}

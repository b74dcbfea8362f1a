# shellcheck shell=bash
# Completion for tscprof and tscreport. Flags, choices and commands are read from --help.

# _tscprof_offer WORDS PREFIX
_tscprof_offer() {
	mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$1" -- "$2")
}

# _tscprof_flags HELP: one a line, as `-e --symbols=PATTERNS` or `--raw`. A description that ends
# in "a, b or c" gives `--flag=a|b|c`.
_tscprof_flags() {
	sed -nE -e 's/ \([^)]*\)//g' \
		-e '/=[[:upper:]]+ .*, [a-z]+ or [a-z]+$/{s/(, | or )/|/g;s/=[[:upper:]]+ (.* )?/=/;}' \
		-e 's/^ {1,6}((-[[:alnum:]]), )?(--[[:alnum:]-]+(\[?=[^ ]+)?).*/\2 \3/p' <<<"$1"
}

# _tscprof_commands HELP
_tscprof_commands() {
	sed -nE '/^Commands/,/^$/s/^  ([[:lower:]]+).*/\1/p' <<<"$1"
}

# _tscprof_value_name FLAGS FLAG: prints what stands after the flag's `=`, brackets and all.
_tscprof_value_name() {
	local line
	while read -r line; do
		if [[ " $line" == *" $2"[\ =[]* && $line =~ \[?=.* ]]; then
			echo "${BASH_REMATCH[0]}"
		fi
	done <<<"$1"
}

# _tscprof_offer_value VALUE-NAME PREFIX
_tscprof_offer_value() {
	if [[ $1 == *'|'* ]]; then
		_tscprof_offer "${1//[][=|]/ }" "$2"
	elif [[ $1 == =PID* ]]; then
		compopt +o default 2>/dev/null
		local processes=(/proc/[1-9]*) listed=${2%"${2##*,}"}
		_tscprof_offer "${processes[*]/#\/proc\//$listed}" "$2"
	elif [[ $1 != *FILE* && $1 != *TRACE* && $1 != *DIR* ]]; then
		compopt +o default 2>/dev/null
	fi
}

# _tscprof_complete_flag FLAGS: fails unless the cursor is on a flag or on its value.
_tscprof_complete_flag() {
	local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} value_name

	# Bash splits --flag=value into three words.
	if [[ $current == = ]]; then
		_tscprof_offer_value "$(_tscprof_value_name "$1" "$previous")" ''
	elif [[ $previous == = ]]; then
		_tscprof_offer_value "$(_tscprof_value_name "$1" "${COMP_WORDS[COMP_CWORD - 2]}")" "$current"
	elif value_name=$(_tscprof_value_name "$1" "$previous") && [[ $value_name == =* ]]; then
		_tscprof_offer_value "$value_name" "$current"
	elif [[ $current == -* ]]; then
		_tscprof_offer "$(grep -oE -- '--[[:alnum:]-]+=?' <<<"$1")" "$current"
		[[ ${COMPREPLY[*]} != *= ]] || compopt -o nospace 2>/dev/null
	else
		return 1
	fi
	return 0
}

# _tscprof_program_index FLAGS: where the program's name stands, if not after the cursor.
_tscprof_program_index() {
	local i
	for ((i = 1; i <= COMP_CWORD; i++)); do
		if [[ ${COMP_WORDS[i]} == -- ]] && ((i < COMP_CWORD)); then
			echo $((i + 1))
			return
		elif [[ ${COMP_WORDS[i]} != -* ]]; then
			echo "$i"
			return
		elif [[ ${COMP_WORDS[i + 1]-} == = ]]; then
			((i += 2))
		elif [[ $(_tscprof_value_name "$1" "${COMP_WORDS[i]}") == =* ]]; then
			((i += 1))
		fi
		# Bash also splits a value at these.
		while [[ ${COMP_WORDS[i + 1]-} =~ ^(::?|@)$ ]]; do
			((i += 2))
		done
	done
}

_tscprof() {
	local current=${COMP_WORDS[COMP_CWORD]} help flags commands program
	COMPREPLY=()
	help=$("${1/#\~/$HOME}" --help 2>/dev/null)
	flags=$(_tscprof_flags "$help")
	commands=$(_tscprof_commands "$help")
	program=$(_tscprof_program_index "$flags")

	if ((COMP_CWORD > 1)) && [[ ${COMP_WORDS[1]} == compare ]]; then
		help=$("${1/#\~/$HOME}" compare --help 2>/dev/null)
		_tscprof_complete_flag "$(_tscprof_flags "$help")" || true
	elif [[ -z $program ]]; then
		_tscprof_complete_flag "$flags" || true
	elif ((program == COMP_CWORD)); then
		((program > 1)) || _tscprof_offer "$commands" "$current"
		[[ $current == */* ]] ||
			mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -c -- "$current")
	elif ! grep -qxF -- "${COMP_WORDS[1]}" <<<"$commands" && declare -F _command_offset >/dev/null; then
		_command_offset "$program"
	fi
}

_tscreport() {
	local tool=${1/#\~/$HOME} current=${COMP_WORDS[COMP_CWORD]} help commands
	COMPREPLY=()
	help=$("$tool" --help 2>/dev/null)
	commands=$(_tscprof_commands "$help")
	if ((COMP_CWORD > 1)) && grep -qxF -- "${COMP_WORDS[1]}" <<<"$commands"; then
		help=$("$tool" "${COMP_WORDS[1]}" --help 2>/dev/null)
	fi

	if ! _tscprof_complete_flag "$(_tscprof_flags "$help")" && ((COMP_CWORD == 1)); then
		compopt -o filenames 2>/dev/null
		_tscprof_offer "$commands" "$current"
		mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$current")
	fi
}

complete -o default -F _tscprof tscprof
complete -o default -F _tscreport tscreport

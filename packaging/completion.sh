# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# Bash completion. Commands, options and events all come from pmutap itself.

# _pmutap_events PMUTAP WORD: completes the last event of a list, in the case being typed.
_pmutap_events() {
	local last=${2##*[,\{]} name

	while read -r name; do
		[[ $last = "${last,,}" ]] && name=${name,,}
		[[ $name != "$last"* ]] || COMPREPLY+=("${2%"$last"}$name")
	done < <("$1" list --json 2>/dev/null | sed -n 's/^{"name": *"\([^"]*\)".*/\1/p' | sort -u)
}

_pmutap() {
	local pmutap=$1 word=$2 previous=$3 command=${COMP_WORDS[1]} choices=

	COMPREPLY=()
	if ((COMP_CWORD == 1)); then
		choices="$("$pmutap" --help | awk '/^  [a-z]/ { print $1 }') --help --version"
	elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " = *' -- '* ]]; then
		[ "$previous" != -- ] || mapfile -t COMPREPLY < <(compgen -c -- "$word")
		return
	elif [[ $word = -* ]]; then
		choices=$("$pmutap" "$command" --help 2>/dev/null |
			sed -nE 's/^ +(-., )?(--[a-z0-9-]+).*/\2/p')
	elif [[ $previous = -e || $previous = --event || $command = explain ]]; then
		_pmutap_events "$pmutap" "$word"
		return
	fi
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _pmutap pmutap

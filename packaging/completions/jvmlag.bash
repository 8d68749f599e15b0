# shellcheck shell=bash disable=SC2207
# Commands and options come from jvmlag's own help.
_jvmlag() {
	local word=${COMP_WORDS[COMP_CWORD]} words
	case ${COMP_WORDS[COMP_CWORD - 1]},$word in
	-f,* | --format,*) words='text json csv html trace' ;;
	--cards,*) words='sample all off' ;;
	--stacks,*) words='on off' ;;
	--probes,*) words='auto usdt symbols' ;;
	--type,*) words='pause collection stall compile deopt handshake' ;;
	-o,* | --output,* | --record,*) words='' ;;
	*,-*) words=$("$1" "${COMP_WORDS[@]:1:COMP_CWORD > 1}" --help 2>/dev/null | grep -oE -- '^ +(-., )?--[a-z-]+' | grep -oE -- '--.*') ;;
	*)
		words=$(pgrep -x java)
		((COMP_CWORD > 1)) || words+=" $("$1" --help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\) .*/\1/p')"
		;;
	esac
	COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _jvmlag jvmlag

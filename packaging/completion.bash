# shellcheck shell=bash
# Bash completion for picket. Commands and options come from --help, so they can't fall behind.

_picket() {
  local picket=$1 word=$2 previous=$3 command=${COMP_WORDS[1]} choices i
  for ((i = 2; i < COMP_CWORD; ++i)); do
    if [[ ${COMP_WORDS[i]} == -- ]]; then
      declare -F _command_offset >/dev/null && _command_offset $((i + 1))
      return
    fi
  done

  if ((COMP_CWORD == 1)); then
    choices="--help --version $("$picket" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')"
  elif [[ $previous == --hooks ]]; then
    choices="auto tracepoint fexit"
  elif [[ ${COMP_LINE:0:COMP_POINT} == *" --protect=$word" ]]; then
    choices="enforce dry-run"
  elif [[ $previous == --mapping ]]; then
    choices="auditd keywords netzilo"
  elif [[ $previous == --format ]]; then
    choices=$("$picket" "$command" --help | sed -n "s/^  $previous .*{\(.*\)}.*/\1/p" | tr , ' ')
  elif [[ $word == -* ]]; then
    choices=$("$picket" "$command" --help | sed -n 's/^  \(-h,\)\?\(--[a-z-]\+\).*/\2/p')
  elif [[ $previous == spool ]]; then
    choices="list drain show resend discard move purge"
  fi 2>/dev/null
  # With no choice, bash offers file names.
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _picket picket

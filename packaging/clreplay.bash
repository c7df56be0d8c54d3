# Bash completion for clreplay. Commands and options come from its --help.
# shellcheck shell=bash

_clreplay() {
  local cur prev words cword offers i
  _init_completion || return

  for ((i = 2; i < cword; i++)); do
    if [[ ${words[i]} == -- ]]; then
      _command_offset $((i + 1))
      return
    fi
  done

  if ((cword == 1)); then
    offers="--help --version $("$1" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')"
  elif [[ $cur == -* ]]; then
    offers=$("$1" "${words[1]}" --help 2>/dev/null |
      sed -n 's/^  \(-., \)\?\(--[a-z-]\+\).*/\2/p')
  elif [[ $prev == --executor ]]; then
    offers="auto plain batched"
  elif [[ $prev == --search ]]; then
    offers="grid random anneal"
  else
    _filedir
    return
  fi
  mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$cur")
}

complete -F _clreplay clreplay

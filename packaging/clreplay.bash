# Bash completion for clreplay. Commands, options and their choices come from its --help.
# shellcheck shell=bash

_clreplay() {
  local cur prev words cword offers="" i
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
  elif [[ $prev == --* ]]; then
    offers=$("$1" "${words[1]}" --help 2>/dev/null |
      sed -n "s/^  $prev=\([a-z]\+|[a-z|]\+\) .*/\1/p" 2>/dev/null | tr '|' ' ')
  fi
  if [[ ! $offers && $cur != -* ]]; then
    _filedir
    return
  fi
  mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$cur")
}

complete -F _clreplay clreplay

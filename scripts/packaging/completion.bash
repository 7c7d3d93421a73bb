# Bash completion for arcmix. Commands and options come from the program's own help.
# shellcheck shell=bash

_arcmix() {
  local program=$1 current=$2 previous=$3 words=
  local tables="malt conllx conllu conll08 conll09 tokens"
  if ((COMP_CWORD == 1)); then
    words="$("$program" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p') --help --version"
  else
    case $previous in
      --to)
        words="conllu jsonl csv"
        [[ ${COMP_WORDS[1]} != convert ]] || words="$tables text jsonl csv"
        ;;
      --format)
        case ${COMP_WORDS[1]} in
          tokeni[sz]e) words="text lines jsonl csv tsv" ;;
          parse | tag) words="$tables text lines jsonl csv tsv" ;;
          *) words=$tables ;;
        esac
        ;;
      --preset) words="fast standard accurate" ;;
      --learner) words="passive-aggressive averaged perceptron" ;;
      --mixing) words="per-feature uniform" ;;
      --mix-every) words="epoch" ;;
      --convention) words="ptb conllx conll07 ud" ;;
      --order) words="input least-sure most-errors" ;;
      --by) words="label tag arc-length sentence-length" ;;
    esac
    if [[ $current == -* ]]; then
      words="$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
        sed -n 's/^  \(--[a-z-]\+\).*/\1/p') --help"
    fi
  fi
  # With no words, bash completes file names.
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _arcmix arcmix

#!/usr/bin/env bash
# Usage: evaluate.sh MODEL GOLD... [--retag | --raw-text] [--format NAME] [--columns LIST] [EVAL OPTION...]
# Parses the gold data with the model and prints the scores. With --retag the model's own tags
# replace the gold ones. With --raw-text it starts from the running text of the gold data.
# It finds arcmix on PATH, beside itself or in build/.
set -euo pipefail

if (($# < 2)) || [[ $1 == --* || $2 == --* ]]; then
  sed -n '2,/^[^#]/s/^# \?//p' "$0" >&2
  exit 2
fi
here=$(dirname "$0")
PATH=$PATH:$here:$here/../build
if ! command -v arcmix >/dev/null; then
  echo "${0##*/}: arcmix is neither on PATH nor in build/; scripts/quickstart.sh builds it" >&2
  exit 1
fi

parse=(--model "$1")
reading=()
raw_text=false
gold=()
options=()
for ((i = 2; i <= $#; i++)); do
  if [[ ${!i} == --retag ]]; then
    parse+=(--retag)
  elif [[ ${!i} == --raw-text ]]; then
    raw_text=true
  elif [[ ${!i} == --* || ${#options[@]} -gt 0 ]]; then
    [[ ! ${*:i-1:1} =~ ^--(format|columns)$ ]] || reading+=("${*:i-1:1}" "${!i}")
    options+=("${!i}")
  else
    gold+=("${!i}")
  fi
done

# A file for each path, since they may differ in format.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
parsed=()
for i in "${!gold[@]}"; do
  if [[ ${gold[i]} == - ]]; then
    gold[i]=$work/stdin
    cat >"${gold[i]}"
  fi
  parsed+=("$work/$i")
  if $raw_text; then
    arcmix convert --to text "${reading[@]}" --output "$work/$i.txt" "${gold[i]}"
    arcmix parse "${parse[@]}" --format text --output "$work/$i" "$work/$i.txt"
  else
    arcmix parse "${parse[@]}" "${reading[@]}" --output "$work/$i" "${gold[i]}"
  fi
done
arcmix eval --gold "${gold[@]}" --system "${parsed[@]}" "${options[@]}"

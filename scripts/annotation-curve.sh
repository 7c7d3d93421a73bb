#!/usr/bin/env bash
# Usage: scripts/annotation-curve.sh TREEBANK [SEED [ARCS...]]
# Plays an annotator who copies arcs from the train part of a CoNLL-U treebank, and prints the LAS on
# its test part after each number of ARCS (by default 1000 2000 3000 4000 6000 8000). Both columns
# start from the same random sentences. One goes on with whole sentences at random; the other with
# the arcs that the last model was least sure of.
set -euo pipefail
source "$(dirname "$0")/lib/common.sh"

[[ -d ${1:-} ]] || usage
train=$(part_of "$1" train)
test=$(part_of "$1" test)
[[ $train && $test ]] || die "$1 needs a train part and a test part"
seed=${2:-1}
budgets=("${@:3}")
((${#budgets[@]} > 0)) || budgets=(1000 2000 3000 4000 6000 8000)
make_work_folder
arcmix convert --to conllu --output "$work/gold.conllu" "$train"

# A word is known by its number in the whole file. These lists have one a line, best first.

# The generator is spelt out, as each awk has its own.
words_of_random_sentences() {
  awk -F'\t' -v draw="$seed" '
    $1 == "1" { draw = (draw * 48271 + 1) % 2147483647; key = draw * 48271 % 2147483647 }
    $1 ~ /^[0-9]+$/ { print key, ++word }
  ' "$work/gold.conllu" | sort -n -k1,1 -k2,2 | cut -d' ' -f2
}

# Those that were given come last, as their chances are 1.
least_sure_words() {
  arcmix parse --model "$work/least-sure.model" --keep-arcs --confidence "$work/least-sure.conllu" |
    awk -F'\t' '$1 ~ /^[0-9]+$/ {
      n = split($10, misc, /[|=]/)
      printf "%d %d\n", 1e6 * misc[n - 2] * misc[n], ++word
    }' | sort -n -k1,1 -k2,2 | cut -d' ' -f2
}

# las_after NAME ARCS: trains on the arcs of the first words in the list NAME.
las_after() {
  awk -F'\t' -v OFS='\t' -v arcs="$2" '
    NR == FNR { if (NR <= arcs) known[$1]; next }
    $1 ~ /^[0-9]+$/ && !(++word in known) { $7 = $8 = "_" }
    { print }
  ' "$work/$1" "$work/gold.conllu" >"$work/$1.conllu"
  arcmix train --partial --train "$work/$1.conllu" --seed "$seed" --model "$work/$1.model" \
    2>"$work/messages" || die "$(tail -n 1 "$work/messages")"
  arcmix parse --model "$work/$1.model" "$test" | arcmix eval --gold "$test" --system - |
    awk '$1 == "LAS" { print $2 }'
}

export LC_ALL=C
words_of_random_sentences >"$work/random"
words=$(wc -l <"$work/random")
printf '%8s %18s %16s\n' arcs 'random sentences' 'least sure arcs'
done_arcs=0
for arcs in "${budgets[@]}"; do
  ((arcs > done_arcs && arcs <= words)) || die "ARCS must rise, to at most the train part's $words"
  if ((done_arcs == 0)); then
    head -n "$arcs" "$work/random" >"$work/least-sure"
  else
    least_sure_words >"$work/next"
    head -n $((arcs - done_arcs)) "$work/next" >>"$work/least-sure"
  fi
  at_random=$(las_after random "$arcs")
  least_sure=$(las_after least-sure "$arcs")
  printf '%8d %18s %16s\n' "$arcs" "$at_random" "$least_sure"
  done_arcs=$arcs
done

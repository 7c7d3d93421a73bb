#!/usr/bin/env bash
# Usage: scripts/annotation-curve.sh TREEBANK SEEDS ARCS...
# Plays an annotator who corrects the parser, with the train part's gold arcs as the answers. The
# first ARCS are whole sentences. At each further size it prints the test LAS from correcting the
# least sure arcs, and from as many arcs in random whole sentences, as means over SEEDS orders.
# Example: scripts/annotation-curve.sh hu_szeged 3 1000 2000 4000 8000
set -euo pipefail
source "$(dirname "$0")/lib/common.sh"

[[ $# -ge 3 && -d $1 && ${*:2} =~ ^[1-9][0-9]*( [1-9][0-9]*)+$ ]] || usage
install_packages jq
make_work_folder
train=$(part_of "$1" train)
test=$(part_of "$1" test)
[[ -n $train && -n $test ]] || die "$1 needs a train and a test part"
seeds=$2
sizes=("${@:3}")

# shuffled SEED: the train part's sentences, in an order that is the same with any awk.
shuffled() {
  arcmix convert --to conllu "$train" | awk -v RS= -v state="$1" '{ sentence[NR] = $0 } END {
    for (left = NR; left > 0; left--) {
      state = state * 48271 % 2147483647
      print sentence[pick = state % left + 1] "\n"
      sentence[pick] = sentence[left]
    }
  }'
}

# learn NAME: trains NAME.model on the arcs of the words whose numbers are in NAME, and scores it.
learn() {
  awk -F'\t' -v OFS='\t' 'NR == FNR { known[$1]; next }
    $1 ~ /^[0-9]+$/ && !(++word in known) { $7 = $8 = "_" } 1' "$1" "$work/gold.conllu" >"$1.conllu"
  quietly arcmix train --partial --train "$1.conllu" --model "$1.model"
  "$root/scripts/evaluate.sh" "$1.model" "$test" --json | jq .las
}

# least_sure NAME: the numbers of all words, those with the most doubtful arcs first.
least_sure() {
  arcmix parse --keep-arcs --confidence --model "$1.model" "$1.conllu" |
    awk -F'\t' '$1 ~ /^[0-9]+$/ { n = split($10, misc, /[|=]/); print misc[n - 2] * misc[n], ++word }' |
    LC_ALL=C sort -s -g -k1,1 | cut -d' ' -f2
}

for ((seed = 1; seed <= seeds; seed++)); do
  shuffled "$seed" >"$work/gold.conllu"
  seq "${sizes[0]}" >"$work/doubtful"
  las=$(learn "$work/doubtful")
  echo "${sizes[0]} $las $las"
  for arcs in "${sizes[@]:1}"; do
    least_sure "$work/doubtful" >"$work/order"
    head -n $((arcs - $(wc -l <"$work/doubtful"))) "$work/order" >"$work/next"
    cat "$work/next" >>"$work/doubtful"
    seq "$arcs" >"$work/random"
    las=$(learn "$work/doubtful")
    random_las=$(learn "$work/random")
    echo "$arcs $las $random_las"
  done
done >"$work/scores"

echo "  arcs  least sure  random sentences"
awk -v seeds="$seeds" '{ doubtful[$1] += $2; random[$1] += $3 }
  END { for (arcs in random) printf "%6d %11.1f %17.1f\n", arcs, doubtful[arcs] / seeds, random[arcs] / seeds }' \
  "$work/scores" | sort -n

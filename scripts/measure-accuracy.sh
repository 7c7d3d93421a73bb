#!/usr/bin/env bash
# Usage: scripts/measure-accuracy.sh [--seeds N] [--keep FOLDER] TREEBANK... [-- TRAIN OPTION...]
# Trains on each treebank, and prints a table of scores on its test part by the CoNLL 2018 rules.
# A model with a tagger gets bare words, and one for raw text is scored from the text too.
#   --seeds N      print the means of seeds 1 to N (default: 1)
#   --keep FOLDER  keep the models there, as TREEBANK.SEED.model
set -euo pipefail
source "$(dirname "$0")/lib/common.sh"

seeds=1 models='' treebanks=()
while (($# > 0)) && [[ $1 != -- ]]; do
  case $1 in
    --seeds) seeds=${2:-} && shift ;;
    --keep) models=${2:-} && shift ;;
    -*) usage ;;
    *) treebanks+=("$1") ;;
  esac
  shift || usage
done
options=("${@:2}")
[[ $seeds =~ ^[1-9][0-9]*$ && ${#treebanks[@]} -gt 0 ]] || usage
for treebank in "${treebanks[@]}"; do
  [[ -n $(part_of "$treebank" train) && -n $(part_of "$treebank" test) ]] ||
    die "$treebank needs a train part and a test part"
done
install_packages jq
make_work_folder
mkdir -p "${models:=$work}"

trains_with() { [[ " ${options[*]} " == *" $1 "* ]]; }

# scores MODEL TEST KEYS [EVALUATE OPTION]: the F1 of each of the keys, one to a line.
scores() {
  quietly "$root/scripts/evaluate.sh" "$1" "$2" "${@:4}" --json | jq ".conll18 | ($3).f1"
}

# Each kind of model has its columns, and the scores that fill them.
if trains_with --raw-text; then
  columns=(UPOS FEATS Lemmas UAS LAS 'Raw: words' Sentences Lemmas LAS)
  score() {
    scores "$@" .upos,.ufeats,.lemmas,.uas,.las --retag
    scores "$@" .words,.sentences,.lemmas,.las --raw-text
  }
elif trains_with --tagger; then
  columns=(UPOS FEATS UAS LAS)
  score() { scores "$@" .upos,.ufeats,.uas,.las --retag; }
else
  columns=(UAS LAS)
  score() { scores "$@" .uas,.las; }
fi

echo "| |$(printf ' %s |' "${columns[@]}")"
echo "| --- |$(printf ' ---: |%.0s' "${columns[@]}")"
for treebank in "${treebanks[@]}"; do
  name=$(basename "$treebank")
  dev=$(part_of "$treebank" dev)
  for ((seed = 1; seed <= seeds; seed++)); do
    model=$models/$name.$seed.model
    quietly arcmix train --train "$(part_of "$treebank" train)" ${dev:+--dev "$dev"} --seed "$seed" \
      --model "$model" "${options[@]}"
    score "$model" "$(part_of "$treebank" test)" | paste -s
  done >"$work/scores"
  awk -v name="$name" '{ for (i = 1; i <= NF; i++) sum[i] += $i }
    END { printf "| `%s` |", name; for (i = 1; i <= NF; i++) printf " %.2f |", sum[i] / NR; print "" }' "$work/scores"
done

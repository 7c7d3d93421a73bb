#!/usr/bin/env bash
# Usage: scripts/compare-mixing.sh TREEBANK [TRAIN OPTION...]
# The comparison of McDonald, Hall and Mann (2010): UAS on the test part for serial training, one
# shard's data alone, mixing once an epoch, and arcmix's default, at 2, 8 and 64 shards.
set -euo pipefail
source "$(dirname "$0")/lib/common.sh"

[[ -d ${1:-} ]] || usage
train=$(part_of "$1" train)
dev=$(part_of "$1" dev)
test=$(part_of "$1" test)
options=(${dev:+--dev "$dev"} "${@:2}")
make_work_folder

# uas DATA OPTION...
uas() {
  quietly arcmix train --train "$@" "${options[@]}" --model "$work/model"
  "$root/scripts/evaluate.sh" "$work/model" "$test" | awk '$1 == "UAS" { print $2 }'
}

arcmix convert --to conllu --output "$work/all.conllu" "$train" 2>/dev/null
serial=$(uas "$train" --shards 1)
echo "| shards | serial | one shard's data alone | mixing once an epoch | default |"
echo "| ---: | ---: | ---: | ---: | ---: |"
for shards in 2 8 64; do
  awk -v RS= -v ORS='\n\n' -v n=$shards 'NR % n == 1' "$work/all.conllu" >"$work/shard.conllu"
  alone=$(uas "$work/shard.conllu" --shards 1)
  textbook=$(uas "$train" --shards $shards --mix-every epoch --mixing uniform)
  default=$(uas "$train" --shards $shards)
  echo "| $shards | $serial | $alone | $textbook | $default |"
done

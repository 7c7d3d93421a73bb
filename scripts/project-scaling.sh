#!/usr/bin/env bash
# Usage: scripts/project-scaling.sh CONLLU
# Measures what a round of the parser's training costs, and from that projects the speed-up on
# clusters. Traffic is counted in real jobs of 2 to 64 ranks; times come from one rank alone.
# docs/performance.md gives the formula.
set -euo pipefail
source "$(dirname "$0")/lib/common.sh"

[[ -f ${1:-} ]] || usage
install_packages jq
make_work_folder
last_epoch() { jq -s 'map(select(.stage == "parser"))[-1]' "$work/log"; }

echo "| ranks | collectives a round | KiB a rank receives a round | changes every rank applies a round |"
echo "| ---: | ---: | ---: | ---: |"
awk -v RS= -v ORS='\n\n' 'NR <= 2048' "$1" >"$work/small.conllu"
for ranks in 2 4 8 16 32 64; do
  OMPI_MCA_mpi_yield_when_idle=1 mpirun --oversubscribe --bind-to none -n $ranks arcmix train \
    --train "$work/small.conllu" --model "$work/model" --epochs 1 --log "$work/log" 2>/dev/null
  last_epoch | jq -r --arg ranks $ranks '[.collectives, .bytes_received / 1024, .changes_applied] as $all
    | .rounds as $rounds | "| \($ranks) | \($all | map(. / $rounds | round) | join(" | ")) |"'
done

# project NAME COPIES OPTION...: rounds as long as that corpus would have, on copies of ours.
project() {
  "$root/scripts/lib/distinct-copies.sh" "$source" 1 "$2" >"$work/corpus.conllu"
  arcmix train --train "$work/corpus.conllu" --model "$work/model" --log "$work/log" --epochs 1 \
    "${@:3}" 2>/dev/null
  last_epoch | jq -r --arg name "$1" '
    def one_decimal: . * 10 | round / 10;
    def speed_up($ranks; $gigabits):
      ([$ranks, .shards] | min) as $working
      | (.seconds - .mix_seconds) as $steps
      | (.slowest_shard_seconds * .shards / $steps - 1) as $imbalance
      | .seconds / ($steps / $working * (1 + $imbalance * (($working - 1) / (.shards - 1) | sqrt))
        + (.mix_seconds - .repeated_seconds) / $ranks + .repeated_seconds
        + .collectives * ($ranks | log2) * (if $gigabits == 10 then 25e-6 else 2e-6 end)
        + (16 * .changes_sent / $ranks + 8 * .changes_applied) * 8 / ($gigabits * 1e9));
    . as $epoch
    | [(8, 64, 512) as $ranks | (10, 100) as $link | $epoch | speed_up($ranks; $link) | one_decimal]
    | "| \($name) | \(100 * $epoch.repeated_seconds / $epoch.seconds | . * 100 | round / 100)% | "
      + "\(64 / (1 + 63 * $epoch.repeated_seconds / $epoch.seconds) | one_decimal) | \(join(" | ")) |"'
}

source=$1
echo
echo "| projection | repeated work | its limit on 64 ranks | 8 ranks, 10 Gbit | 8, 100 | 64, 10 | 64, 100 | 512, 10 | 512, 100 |"
echo "| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: |"
project "a million words, 64 shards" 5
project "a billion words, 512 shards" 10 --shards 512 --mix-every 2048

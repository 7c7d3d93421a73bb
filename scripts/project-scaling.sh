#!/usr/bin/env bash
# Usage: scripts/project-scaling.sh CONLLU
# Measures what a round of the parser's training costs, and from that projects the speed-up on
# clusters. Traffic is counted in real jobs of 2 to 64 ranks; times come from one thread alone.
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
    --train "$work/small.conllu" --model "$work/model" --threads 1 --epochs 1 --log "$work/log" 2>/dev/null
  last_epoch | jq -r --arg ranks $ranks '[.collectives, .bytes_received / 1024, .changes_applied] as $all
    | .rounds as $rounds | "| \($ranks) | \($all | map(. / $rounds | round) | join(" | ")) |"'
done

# project NAME COPIES OPTION...: rounds as long as that corpus would have, on copies of ours.
project() {
  "$root/scripts/lib/distinct-copies.sh" "$source" 1 "$2" >"$work/corpus.conllu"
  arcmix train --train "$work/corpus.conllu" --model "$work/model" --log "$work/log" --epochs 1 \
    --threads 1 "${@:3}" 2>/dev/null
  last_epoch | jq -r --arg name "$1" '
    def one_decimal: . * 10 | round / 10;
    def speed_up($nodes; $threads; $gigabits):
      ($nodes * $threads) as $cores
      | ([$cores, .shards] | min) as $working
      | (.seconds - .mix_seconds) as $steps
      | (.slowest_shard_seconds * .shards / $steps - 1) as $imbalance
      | .seconds / ($steps / $working * (1 + $imbalance * (($working - 1) / (.shards - 1) | sqrt))
        + (.mix_seconds - .repeated_seconds) / $cores + .repeated_seconds / $threads
        + .changes_applied * 8 / 10e9 + .changes_sent * 16 / 10e9 * ($nodes - 1) / $nodes / $nodes
        + .collectives * (20e-6 + ($nodes | log2) * (if $gigabits == 10 then 25e-6 else 2e-6 end))
        + (16 * .changes_sent / $nodes + 8 * .changes_applied) * ($nodes - 1) / $nodes * 8 / ($gigabits * 1e9));
    [speed_up(1; 64; 100), speed_up(8; 64; 10), speed_up(8; 64; 100) | one_decimal] as $speed_ups
    | "| \($name) | \(100 * .repeated_seconds / .seconds | . * 100 | round / 100)% | \($speed_ups | join(" | ")) |"'
}

source=$1
echo
echo "| projection | repeated work | one node of 64 cores | 8 such nodes, 10 Gbit | 8, 100 Gbit |"
echo "| --- | ---: | ---: | ---: | ---: |"
project "a million words, 64 shards" 5
project "a billion words, 512 shards" 10 --shards 512 --mix-every 2048

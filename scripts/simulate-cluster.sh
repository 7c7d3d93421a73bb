#!/usr/bin/env bash
# Usage: scripts/simulate-cluster.sh COPIES TRAIN-OPTION...
# Prints the simulated speed-up of a whole `train` command on 8 to 512 cores. It trains once for each
# row of the table, with build/simulate_training, which scripts/test.sh builds. COPIES is 1, unless
# --also is so many copies of one source, of which it then does the work of one.
# docs/results/methods.md gives the model.
set -euo pipefail
source "$(dirname "$0")/lib/common.sh"

[[ ${1:-} =~ ^[1-9][0-9]*$ && $# -gt 1 ]] || usage
install_packages jq
make_work_folder

echo "| Nodes | Cores | Seconds, 10 Gbit | Speed-up, 10 Gbit | Speed-up, 100 Gbit |"
echo "| ---: | ---: | ---: | ---: | ---: |"
for size in 1x1 1x8 1x64 2x64 8x64; do
  quietly mpirun --bind-to none -n "${size%x*}" simulate_training "$1" --threads "${size#*x}" \
    --model "$work/$size.model" "${@:2}" >"$work/$size.json"
  cmp "$work/1x1.model" "$work/$size.model"
  jq -r --slurpfile alone "$work/1x1.json" --argjson nodes "${size%x*}" --argjson threads "${size#*x}" '
    [.seconds["10 Gbit"], $alone[0].seconds["10 Gbit"] / .seconds["10 Gbit", "100 Gbit"] | . * 10 | round / 10]
    | "| \($nodes) | \($nodes * $threads) | \(join(" | ")) |"' "$work/$size.json"
done
jq -r '"\nOn one core, \(10000 * .serial_seconds / .seconds["10 Gbit"] | round / 100)% of the time is serial."' "$work/1x1.json"

#!/usr/bin/env bash
# Usage: scripts/kill-test.sh KILLS TRAIN-OPTION...
# Kills a rank with SIGKILL at seeded random moments, resuming on two or three ranks each time.
# Fails on a hang, on a damaged file, or on a model that differs from an undisturbed run's.
set -euo pipefail
source "$(dirname "$0")/lib/common.sh"

(($# > 1)) || usage
wanted=$1
make_work_folder
RANDOM=1

start=$(date +%s%3N)
arcmix train "${@:2}" --model "$work/expected" 2>"$work/err" || die "$(cat "$work/err")"
milliseconds=$(($(date +%s%3N) - start))

kills=0
models=0
finished=
while ((kills < wanted)) || [[ -z $finished ]]; do
  rm -f "$work/err"
  timeout 600 mpirun --oversubscribe --bind-to none -n $((2 + RANDOM % 2)) arcmix train "${@:2}" \
    --model "$work/model" --checkpoint "$work/checkpoint" --checkpoint-every $((RANDOM % 2)) \
    --resume 2>"$work/err" &
  job=$!
  killed=
  if ((kills < wanted)); then
    until [[ -s $work/err ]]; do sleep 0.01; done
    delay=$((RANDOM * milliseconds / 32768))
    sleep "$((delay / 1000)).$(printf %03d $((delay % 1000)))"
    mapfile -t ranks < <(pgrep -x -P "$(pgrep -P "$job" || echo "$job")" arcmix)
    if ((${#ranks[@]} > 0)) && kill -KILL "${ranks[RANDOM % ${#ranks[@]}]}" 2>/dev/null; then
      killed=yes
    fi
  fi
  status=0
  wait "$job" || status=$?
  ((status != 124)) || die "the job hung after $kills kills"
  # A resumed run checks the checkpoint's checksum, so damage shows as a failure of its own.
  if [[ -z $killed && $status != 0 ]] || grep -E 'damaged|cut short' "$work/err"; then
    die "$(cat "$work/err")"
  fi
  ((status == 0)) || kills=$((kills + 1))
  finished=
  if [[ -e $work/model ]]; then
    cmp "$work/model" "$work/expected" || die "another model after $kills kills"
    models=$((models + 1))
    finished=yes
    rm "$work/model" "$work/checkpoint"
  fi
done
echo "$kills kills: no hang, no damaged file, and the same model all $models times"

# Jobs whose ranks stop, block, fall behind or lose each other, and the script for Slurm.
# shellcheck shell=bash disable=SC2154,SC2016  # run.sh and the ranks set the variables.

endless=(train --train "$sample/train.conllu" --preset fast --threads 1 --epochs 100000 --model m
  --checkpoint c)

# start_job MPIRUN-OPTIONS ARGUMENTS...: sets $job. Rank N leaves its process's number in pidN.
start_job() {
  needs_plain_build
  needs_mpi
  # shellcheck disable=SC2086  # The options are several words.
  timeout -k 5 100 mpirun --bind-to none $1 \
    sh -c 'echo $$ >pid${OMPI_COMM_WORLD_RANK:-$PMI_RANK}; exec "$0" "$@"' "$build/arcmix" "${@:2}" >err 2>&1 &
  job=$!
}

# has_ended PATTERN: the job fails by itself, says so, and leaves no rank.
has_ended() {
  local status=0 ranks
  wait "$job" || status=$?
  ((status != 0 && status != 124 && status != 137)) || fail "status $status: $(cat err)"
  contains err "$1"
  ranks=$(cat pid? | paste -sd,)
  for _ in {1..200}; do
    ps -o stat= -p "$ranks" | grep -q '^[^Z]' || return 0
    sleep 0.1
  done
  fail "a rank is left"
}

# on_hosts COUNT: starts the test again in namespaces of its own, with so many test hosts.
on_hosts() {
  needs_plain_build
  needs_mpi
  unshare --net --mount true 2>/dev/null || skip "making network namespaces needs root"
  if ((BASHPID != 1)); then
    unshare --net --mount --pid --fork --kill-child --mount-proc bash "$0" "$script" "${FUNCNAME[1]}"
    exit
  fi
  make_hosts "$1" "$work"
}

processor_ticks() { awk '{ print $14 + $15 }' "/proc/$1/stat"; }

test_a_stopped_rank_is_named_once_and_ends_the_job() {
  start_job '-n 3' "${endless[@]}" --timeout 4
  wait_for err 'epoch 2/'
  kill -STOP "$(cat pid1)"
  sleep 1
  local before
  before=$(processor_ticks "$(cat pid0)")
  wait_for err "^warning: rank 0 \($HOSTNAME\) has waited 2s for rank 1 \($HOSTNAME\);"
  (($(processor_ticks "$(cat pid0)") - before < 30)) || fail "the wait spins"
  has_ended 'has waited 4s for rank 1 .* ends the job; --resume carries on from c$'
  lacks err '^(warning: )?rank 2'
}

test_a_rank_that_blocks_in_reading_ends_the_job() {
  mkfifo pipe
  start_job '-n 2' "${endless[@]}" --init-model pipe --timeout 3
  has_ended 'rank 1 .* has waited 3s for rank 0 .* ends the job'
}

test_ranks_that_all_block_in_reading_end_the_job() {
  mkfifo pipe
  start_job '-n 2' "${endless[@]}" --card pipe --timeout 2
  has_ended 'rank 0 .* has waited 2s for a file or a pipe, and ends the job'
}

test_ranks_that_all_block_in_the_mpi_library_end_the_job() {
  cc -shared -fPIC -o blocks.so -x c - <<'END'
#include <unistd.h>
int PMPI_Testall(int count, void* requests, int* is_done, void* statuses);
int MPI_Testall(int count, void* requests, int* is_done, void* statuses) {
  while (access("broken", F_OK) == 0) sleep(1);
  return PMPI_Testall(count, requests, is_done, statuses);
}
END
  start_job '-n 2 env LD_PRELOAD=./blocks.so' "${endless[@]}" --timeout 2
  wait_for err 'epoch 2/'
  touch broken
  has_ended '^rank [01] .* has waited 2s for a call of the MPI library, and ends the job'
}

test_a_busy_rank_is_waited_for_and_a_stopped_one_is_not() {
  mkdir in
  cp "$sample/test.conllu" in/small.conllu
  copies 2000 >in/large.conllu
  start_job '-n 2' parse --model "$stored/v2.model" --confidence --threads 1 --output-dir out --timeout 2 in
  wait_for out/small.conllu .
  # The large file goes to rank 0. In these seconds it gets a twentieth of a core or more.
  for _ in {1..10}; do
    kill -STOP "$(cat pid0)"
    sleep 0.25
    kill -CONT "$(cat pid0)"
    sleep 0.05
  done
  lacks err 'ends the job'
  kill -STOP "$(cat pid0)"
  has_ended 'for rank 0 .* ends the job; run the same command again'
}

test_a_job_that_is_suspended_as_a_whole_carries_on() {
  start_job '-n 2' "${endless[@]}" --timeout 3
  wait_for err 'epoch 2/'
  kill -STOP "$(cat pid1)"
  sleep 0.2
  kill -STOP "$(cat pid0)"
  sleep 3.5
  kill -CONT "$(cat pid0)"
  sleep 0.2
  kill -CONT "$(cat pid1)"
  kill -USR1 "$(cat pid0)"
  has_ended 'stopped on SIGUSR1'
  lacks err 'has waited'
}

test_a_rank_that_never_starts_ends_the_job() {
  needs_mpi
  timeout -k 5 100 mpirun --bind-to none -n 1 sh -c 'echo $$ >pid0; exec "$0" "$@"' arcmix "${endless[@]}" \
    --timeout 2 : -n 1 sleep 100 >err 2>&1 &
  job=$!
  has_ended 'rank 0 .* has waited 2s for the other ranks to start'
}

test_a_slow_rank_is_named() {
  copies 40 >train.conllu
  start_job '-n 2' train --train train.conllu --threads 1 --epochs 100000 --model m --checkpoint c --log log
  wait_for err 'epoch 2/'
  # With these beside it on one core, rank 1 is far slower than rank 0 could be by chance.
  local core hogs=()
  core=$(taskset -cp $$ | grep -o '[0-9]*$')
  taskset -acp "$core" "$(cat pid1)" >/dev/null
  for _ in 1 2 3; do
    timeout 60 taskset -c "$core" sh -c 'while :; do :; done' &
    hogs+=($!)
  done
  wait_for log slow_ranks
  kill "${hogs[@]}"
  kill -USR1 "$(cat pid0)"
  has_ended "^warning: rank 1 \($HOSTNAME\) is [0-9.]+ times as slow"
  grep -m1 slow_ranks log | holds ".slow_ranks | map([.rank, .host]) == [[1, \"$HOSTNAME\"]]"
}

test_three_hosts_give_the_bytes_of_one() {
  on_hosts 3
  train_sample alone --epochs 3
  start_job "-host $(hosts 3) -n 3" train --train "$sample/train.conllu" --epochs 3 --model spread
  wait "$job" || fail "$(cat err)"
  contains err 'on 3 ranks'
  cmp alone spread
  # The ranks' changes are far more than launching alone sends.
  (($(ip netns exec host3 cat /sys/class/net/eth0/statistics/rx_bytes) > 200000))
}

test_a_cut_between_two_of_three_hosts_ends_the_job() {
  on_hosts 3
  start_job "-host $(hosts 3) -n 3" "${endless[@]}" --timeout 4
  wait_for err 'epoch 2/'
  cut_link 2 3
  has_ended '^rank [12] \(host[23]\) has waited 4s for rank [12] \(host[23]\), and ends the job'
  lacks err 'rank 0 .* has waited'
}

test_a_lost_host_ends_the_job() {
  on_hosts 2
  start_job "-host $(hosts 2) -n 2" "${endless[@]}" --timeout 4
  wait_for err 'epoch 2/'
  # The ranks end by themselves, but mpirun waits for the lost host until TCP gives up on it.
  echo 4 >/proc/sys/net/ipv4/tcp_retries2
  ip link set port2 nomaster
  has_ended '^rank 0 \(host1\) has waited 4s for rank 1 \(host2\), and ends the job'
}

test_kills_stops_and_cuts_lose_nothing() {
  needs_plain_build
  needs_mpi
  unshare --net --mount true 2>/dev/null || skip "making network namespaces needs root"
  copies 20 >train.conllu
  "$root/scripts/fault-test.sh" 4 --train train.conllu --dev "$sample/dev.conllu" --max-weights 20000 \
    --mix-every 64
}

test_resume_says_when_it_finds_no_checkpoint() {
  train_sample m --epochs 1 --checkpoint c --resume 2>err
  contains err 'finds no checkpoint at c'
  train_sample m --epochs 1 --checkpoint c --resume 2>err
  lacks err 'finds no checkpoint'
}

test_the_slurm_script_requeues_while_that_may_help() {
  mkdir bin
  printf '#!/bin/sh\n[ -z "$SAVES" ] || echo more >>m.checkpoint\nexit "$STATUS"\n' >bin/mpirun
  printf '#!/bin/sh\necho "$*"\n' >bin/scontrol
  chmod +x bin/*
  attempt() { STATUS=$1 SAVES=${2:-} SLURM_JOB_ID=7 PATH=$PWD/bin:$PATH bash "$root/scripts/train.slurm" m || echo "status $?"; }
  {
    attempt 2     # A mistake in the options.
    attempt 1     # Bad data.
    attempt 1 yes # A lost node, after some work.
    attempt 75
    attempt 137
    attempt 75 # The third in a row that saved nothing.
    attempt 75 yes
    attempt 0 yes
  } >got
  diff got <(printf '%s\n' 'status 2' 'status 1' 'requeue 7' 'requeue 7' 'requeue 7' 'status 75' 'requeue 7')
}

# Several ranks, checkpoints and failures.
# shellcheck shell=bash disable=SC2154  # run.sh sets the variables.

test_model_is_the_same_on_one_two_and_three_ranks() {
  copies 6 >train.conllu
  local options=(--train train.conllu --dev "$sample/dev.conllu" --tagger --epochs 2
    --max-weights 20000 --shards 8 --mix-every 24)
  arcmix train "${options[@]}" --model m1 --log log
  holds 'any(.evicted > 0)' log
  for count in 2 3; do
    ranks $count train "${options[@]}" --model m$count
    cmp m1 m$count
  done
}

test_more_ranks_than_sentences_with_input_from_a_pipe() {
  arcmix train --train "$cases/twins/plain.tab" --model alone
  ranks 4 train --train - --model together <"$cases/twins/plain.tab" 2>err
  contains err 'more ranks than shards'
  cmp alone together
}

test_ranks_that_differ_or_fail_stop_the_job_with_one_message() {
  cp "$stored/v1.model" m
  local first=(train --model m --train "$sample/train.conllu" : -n 1 arcmix train --model m)
  refuses 1 'ranks see different --train data' ranks 1 "${first[@]}" --train "$sample/dev.conllu"
  refuses 1 'ranks see different --seed' ranks 1 "${first[@]}" --train "$sample/train.conllu" --seed 2
  refuses 1 '^missing: cannot open.*on rank 1' ranks 1 "${first[@]}" --train missing
  refuses 1 'cycle.conllu:[0-9]+: ' ranks 3 train --model m --train "$cases/refuse/cycle.conllu"
  refuses 1 'No space left' ranks 2 train --model m --train "$sample/train.conllu" --log /dev/full
  cmp m "$stored/v1.model"
}

test_resume_takes_more_epochs_and_refuses_other_changes() {
  train_sample whole --epochs 4
  train_sample m --epochs 2 --checkpoint c --resume --log log
  refuses 1 'cannot resume, as --seed' train_sample m --checkpoint c --resume --seed 9
  refuses 1 'cannot resume, as --train data' train_sample m --checkpoint c --resume --train "$sample/dev.conllu"
  refuses 1 'cannot resume with --epochs 1' train_sample m --checkpoint c --resume --epochs 1
  ranks 2 train --train "$sample/train.conllu" --model m --epochs 4 --checkpoint c --resume --log log
  cmp whole m
  holds 'map(select(.stage == "parser").epoch) == [1, 2, 3, 4]' log
  refuses 1 '^c: this is an arcmix checkpoint, not an arcmix model' arcmix info c
  truncate -s -9 c
  refuses 1 '^c: the checkpoint is cut short' train_sample m --checkpoint c --resume
}

# Only a corpus of this size holds many changes back.
test_held_back_changes_survive_ranks_eviction_and_resuming() {
  needs_plain_build
  copies 300 >train.conllu
  local options=(train --train train.conllu --preset fast --max-weights 20000)
  arcmix "${options[@]}" --epochs 2 --model whole --log log
  holds 'any(.stage == "parser" and .evicted > 0)' log
  ranks 2 "${options[@]}" --epochs 1 --model m --checkpoint c
  ranks 3 "${options[@]}" --epochs 2 --model m --checkpoint c --resume
  cmp whole m
}

# A rank learns only after 262,144 sentences which are its own, and a checkpoint has the predictions
# for only 200,000.
test_a_huge_corpus_gets_the_most_shards_and_resumes_to_the_same_bytes() {
  needs_plain_build
  awk 'BEGIN { for (i = 0; i < 270000; ++i) printf "w%d\tN\t%d\nv%d\tV\t%d\n\n", i % 7, i % 3 ? 2 : 0, i % 5, i % 3 ? 0 : 1 }' >train.tab
  printf 'w9\tN\t2\nv9\tV\t0\n' >dev.tab
  local options=(train --train train.tab --dev dev.tab --preset fast)
  arcmix "${options[@]}" --epochs 2 --model whole --log log
  holds 'all(.shards == 1024)' log
  ranks 2 "${options[@]}" --epochs 1 --model m --checkpoint c
  ranks 2 "${options[@]}" --epochs 2 --model m --checkpoint c --resume --mix-every 1024
  cmp whole m
}

test_the_simulation_trains_the_same_model_and_charges_for_copies() {
  needs_plain_build
  copies 4 >more.conllu
  local options=(--train "$sample/train.conllu" --also more.conllu --preset fast --threads 4)
  arcmix train "${options[@]}" --model real
  simulate_training 1 "${options[@]}" --model m >whole.json
  cmp real m
  simulate_training 2 "${options[@]}" --model m >sampled.json
  if cmp -s real m; then fail "it carried out every round"; fi
  holds '.[1].collectives / .[0].collectives | . > 0.8 and . < 1.25' whole.json sampled.json
}

test_sigusr1_saves_and_stops_and_resuming_gives_the_same_bytes() {
  needs_plain_build
  needs_mpi
  copies 10 >train.conllu
  local options=(train --train train.conllu --dev "$sample/dev.conllu" --tagger --epochs 60
    --mix-every 300) status
  arcmix "${options[@]}" --model whole
  options+=(--model m --checkpoint c --resume)
  for moment in 'tagger fold 2 epoch 1' 'parser epoch 1/'; do
    rm -f err
    mpirun --bind-to none -n 2 arcmix "${options[@]}" 2>err &
    wait_for err "^$moment"
    kill -USR1 $!
    status=0
    wait $! || status=$?
    ((status == 75)) || fail "status $status: $(cat err)"
    [[ ! -e m ]] || fail "a model was written"
  done
  ranks 3 "${options[@]}"
  cmp whole m
}

test_copies_that_would_each_train_alone_are_stopped() {
  PMI_SIZE=4 refuses 1 'launcher started 4 copies' train_sample m
  [[ ! -e m ]] || fail "a model was written"
  SLURM_STEP_NUM_TASKS=4 refuses 1 'launcher started 4 copies' train_sample m
}

test_a_pipe_under_mpirun_is_refused_with_the_way_that_works() {
  mkfifo pipe
  for path in pipe /dev/stdin; do
    refuses 2 'give - in its place' ranks 2 train --train $path --model m <"$sample/train.conllu"
  done
}

test_a_checkpoint_in_the_data_folder_is_refused_at_once() {
  mkdir data
  cp "$sample/train.conllu" data
  refuses 2 'inside the data folder' arcmix train --train data --model m --checkpoint ./data/../data/c
  arcmix train --train data --model m --checkpoint data.checkpoint --epochs 1
}

test_a_closed_log_pipe_does_not_cost_the_model() {
  mkfifo pipe
  true <pipe &
  exec 3>pipe
  wait
  train_sample m --log - >&3 2>err
  contains err '^warning: .*goes on without the log'
  train_sample plain
  cmp m plain
}

test_an_epoch_that_is_done_again_is_logged_once() {
  train_sample m --epochs 2 --checkpoint c --log log
  cp c before-the-third
  train_sample m --epochs 3 --checkpoint c --resume --log log
  train_sample m --epochs 4 --checkpoint before-the-third --resume --log log
  holds 'map(select(.stage == "parser").epoch) == [1, 2, 3, 4]' log
}

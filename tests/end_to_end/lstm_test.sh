# The LSTM: when a model has one, and that it keeps the guarantees of the other stages.
# shellcheck shell=bash disable=SC2154  # run.sh sets the variables.

# width_is WIDTH OPTION...
width_is() {
  arcmix train --train "$sample/dev.conllu" --model m --epochs 1 "${@:2}"
  arcmix info --json m | holds "(.training.lstm // 0) == $1 and (.stages.lstm.weights > 0) == ($1 > 0)"
}

test_a_model_with_a_tagger_has_one_whose_width_follows_the_preset() {
  width_is 0
  width_is 0 --tagger --lstm 0
  width_is 32 --tagger --preset fast
  width_is 64 --raw-text
  width_is 128 --tagger-only --preset accurate
  width_is 32 --lstm 20
  refuses 2 'lstm' train_sample m --lstm 513
}

test_it_parses_with_and_without_a_tagger_and_so_does_the_perceptron_alone() {
  train_sample m --tagger
  scores_hold m "$sample/test.conllu" '.las >= 70 and .upos_accuracy >= 85' --retag
  train_sample m --tagger --lstm 0
  scores_hold m "$sample/test.conllu" '.las >= 70 and .upos_accuracy >= 85' --retag
  train_sample m --lstm 32
  scores_hold m "$sample/test.conllu" '.las >= 80'
}

test_any_threads_and_ranks_give_the_same_bytes() {
  needs_plain_build
  cp "$sample/test.conllu" more.conllu
  local options=(train --train "$sample/train.conllu" --also more.conllu --tagger --lstm 16 --epochs 2)
  arcmix "${options[@]}" --threads 1 --model one
  arcmix "${options[@]}" --threads 3 --model m
  cmp one m
  ranks 2 "${options[@]}" --threads 1 --model m
  cmp one m
}

test_a_run_that_is_stopped_inside_it_resumes_to_the_same_bytes() {
  needs_plain_build
  copies 10 >train.conllu
  local options=(train --train train.conllu --dev "$sample/dev.conllu" --tagger --preset fast --epochs 1)
  arcmix "${options[@]}" --model whole
  options+=(--model m --checkpoint c --resume)
  needs_mpi
  mpirun --bind-to none -n 2 arcmix "${options[@]}" --threads 1 2>err &
  wait_for err '^lstm epoch 2/.* left'
  kill -USR1 $!
  wait $! || (($? == 75))
  refuses 1 'cannot resume, as --lstm' arcmix "${options[@]}" --lstm 48
  arcmix "${options[@]}" --threads 2 2>err
  contains err '^resuming from c: lstm'
  cmp whole m
}

test_a_wide_one_stays_inside_the_least_memory_that_it_names() {
  needs_plain_build
  local train=(arcmix train --train "$sample/dev.conllu" --dev "$sample/test.conllu" --model m --tagger
    --lstm 256 --epochs 1 --max-weights 3000 --threads 2)
  refuses 1 'needs at least --memory [0-9]+M' "${train[@]}" --memory 8M
  least=$(grep -Eo 'least --memory [0-9]+' refused.err | cut -d' ' -f3)
  "${train[@]}" --memory "${least}M" --log log --checkpoint c
  holds "any(.stage == \"lstm\") and all(.peak_rss_bytes <= $least * 1048576)" log
}

# The two readings have the same words, so only the input's tags can tell them apart.
test_tags_that_the_input_gives_decide_the_tree() {
  printf 'ducks\tN\t2\tnsubj\nfly\tV\t0\troot\n\nducks\tV\t0\troot\nfly\tN\t1\tobj\n\n' >both.tab
  for _ in {1..40}; do cat both.tab; done >train.tab
  arcmix train --train train.tab --tagger --lstm 16 --model m
  scores_hold m both.tab '.las == 100'
  scores_hold m both.tab '.las == 50' --retag
}

test_a_parse_does_not_depend_on_the_sentences_beside_it() {
  local parse=(arcmix parse --model "$stored/v2.lstm.model" --retag --confidence)
  "${parse[@]}" "$sample/test.conllu" >alone
  cat "$sample/test.conllu" "$sample/train.conllu" | "${parse[@]}" >together
  head -n "$(wc -l <alone)" together | cmp - alone
}

test_more_training_keeps_its_width_and_what_it_knew() {
  train_sample first --tagger --lstm 16
  local more=(arcmix train --train "$sample/dev.conllu" --init-model first --model m)
  refuses 2 'keeps the stages of that model; leave out --lstm' "${more[@]}" --lstm 32
  "${more[@]}"
  arcmix info --json m | holds '.training.lstm == 16 and .training.lstm_epoch < 20'
  scores_hold m "$sample/train.conllu" '.las >= 95' --retag
}

test_own_templates_for_the_pruner_are_said_to_be_unused() {
  printf '[pruner]\nh.tag d.tag\n[arc]\nh.form d.form\n' >own.txt
  train_sample m --lstm 16 --epochs 1 --features own.txt 2>err
  contains err '\[pruner\] is left out'
}

test_epochs_go_to_the_tagger_of_a_model_without_a_parser() {
  train_sample m --tagger-only --lemmas --epochs 2
  arcmix info --json m | holds '.training | .tagger_epoch == 2 and .lemmatiser_epoch > 2 and .lstm_epoch > 2'
}

test_it_learns_from_a_source_that_has_only_tags() {
  awk -F'\t' -v OFS='\t' 'NF == 10 { $7 = $8 = "_" } 1' "$sample/test.conllu" >tagged.conllu
  train_sample m --tagger --lstm 16 --epochs 1 --partial --also tagged.conllu 2>err
  contains err '^the lstm draws 40 sentences of --train and [1-9]'
}

test_a_refusal_for_memory_names_a_width_that_fits() {
  needs_plain_build
  local train=(train_sample m --tagger --max-weights 3000 --memory 100M --dry-run)
  refuses 1 'or give --lstm [0-9]+' "${train[@]}" --lstm 512
  "${train[@]}" --lstm "$(grep -Eo 'give --lstm [0-9]+' refused.err | cut -d' ' -f3)"
}

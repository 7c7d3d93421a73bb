# Files that users stored. Those in tests/data/formats of a released version were written by that
# release, and must never be written again.
# shellcheck shell=bash disable=SC2154  # run.sh sets the variables.

# parses_as_stored NAME [OPTION...]
parses_as_stored() {
  without_trees "$stored/$1.parsed.conllu" | arcmix parse --model "$stored/$1.model" "${@:2}" |
    cmp - "$stored/$1.parsed.conllu"
}

test_stored_models_give_the_same_parses() {
  parses_as_stored v1 --retag
  # From the sample treebank with its words shuffled, so that the scores for crossed arcs matter.
  parses_as_stored v1.crossing
  # Its last sentence is parsed in pieces.
  parses_as_stored v1.third-order --retag
  parses_as_stored v2 --retag
}

test_stored_raw_text_models_read_text_as_they_did() {
  for name in v2.raw-text v2.lstm; do
    arcmix convert --to text "$stored/$name.parsed.conllu" |
      arcmix parse --model "$stored/$name.model" --format text --offsets --confidence |
      cmp - "$stored/$name.parsed.conllu"
  done
}

test_stored_corpora_train_as_their_text_does() {
  arcmix train --train "$stored/v1.corpus.conllu" --model from-text --epochs 1
  for version in v1 v2; do
    arcmix train --train "$stored/$version.corpus" --model from-corpus --epochs 1
    cmp from-corpus from-text
  done
}

test_a_finished_checkpoint_of_version_1_takes_more_epochs() {
  cp "$stored/v1.checkpoint" checkpoint
  local resume=(arcmix train --train "$stored/v1.corpus" --model resumed --max-weights 3000
    --checkpoint checkpoint --resume --epochs)
  "${resume[@]}" 2
  same_model resumed "$stored/v1.checkpoint.model"
  "${resume[@]}" 3
  arcmix info --json resumed | holds '.training.parser_epoch == 3'
}

# carries_on CHECKPOINT MODEL [COMMAND...]: from the middle of an epoch, to the model of the unbroken run.
carries_on() {
  (($# > 2)) || set -- "$@" arcmix
  cp "$stored/$1" checkpoint
  "${@:3}" train --train "$stored/v1.run.conllu.gz" --dev "$stored/v1.corpus.conllu" --tagger \
    --epochs 3 --max-weights 3000 --shards 4 --mix-every 8 --checkpoint checkpoint --resume \
    --model resumed 2>err
  contains err '^resuming from checkpoint: .* and [1-9][0-9]* rounds'
  same_model resumed "$stored/$2"
}

test_version_1_carries_on_from_a_tagger_fold() {
  needs_plain_build
  carries_on v1.run.tagger-fold.checkpoint v1.run.model
}

test_version_1_carries_on_from_the_labeller_and_the_pruner() {
  needs_plain_build
  carries_on v1.run.labeller.checkpoint v1.run.model
  carries_on v1.run.pruner.checkpoint v1.run.model
}

test_both_versions_carry_on_from_the_parser() {
  carries_on v1.run.parser.checkpoint v1.run.model
  carries_on v2.run.checkpoint v2.run.model
}

# Its tagger is yet to start from the folds, and its parser to learn from a wider beam.
test_a_checkpoint_with_settings_for_learning_carries_on_from_a_fold() {
  needs_plain_build
  carries_on v2.learning.checkpoint v2.learning.model
  carries_on v2.learning.checkpoint v2.learning.model ranks 2
}

test_a_file_from_a_newer_release_says_so() {
  for kind in model corpus run.checkpoint; do
    cp "$stored/v2.$kind" "newer.$kind"
    printf '\x03' | dd of="newer.$kind" bs=1 seek=8 conv=notrunc status=none
  done
  local message='is from a newer release, as it has format version 3'
  refuses 1 "$message" arcmix info newer.model
  refuses 1 "$message" arcmix train --train newer.corpus --model m
  refuses 1 "$message" train_sample m --checkpoint newer.run.checkpoint --resume
}

test_a_stored_checkpoint_with_two_sources_carries_on() {
  cp "$stored/v2.also.checkpoint" checkpoint
  train_sample resumed --also "$sample/test.conllu" --preset fast --max-weights 3000 --epochs 3 \
    --checkpoint checkpoint --resume
  same_model resumed "$stored/v2.also.model"
}

test_a_stored_checkpoint_with_predictions_carries_on() {
  cp "$stored/v2.predictions.checkpoint" checkpoint
  arcmix train --train "$stored/v1.corpus.conllu" --tagger --lstm 16 --preset fast --max-weights 3000 \
    --epochs 3 --model resumed --checkpoint checkpoint --resume
  same_model resumed "$stored/v2.predictions.model"
}

test_a_stored_checkpoint_carries_on_from_the_lstm() {
  cp "$stored/v2.lstm.checkpoint" checkpoint
  train_sample resumed --raw-text --vectors "$stored/v2.lstm.vec" --max-weights 3000 --epochs 3 \
    --checkpoint checkpoint --resume 2>err
  contains err '^resuming from checkpoint: lstm'
  same_model resumed "$stored/v2.lstm.model"
}

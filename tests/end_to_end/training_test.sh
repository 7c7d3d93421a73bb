# What training learns, and how its options act.
# shellcheck shell=bash disable=SC2154  # run.sh sets the variables.

test_every_preset_and_learner_learns_the_sample() {
  for options in '--preset fast' '--preset accurate' '--learner averaged' '--learner perceptron' \
    '--learner averaged --shards 2 --mix-every epoch --mixing uniform'; do
    # shellcheck disable=SC2086  # Several options.
    train_sample m --epochs 15 $options
    scores_hold m "$sample/train.conllu" '.uas > 95 and .las > 85'
  done
}

test_log_has_each_epoch_and_the_best_on_dev_is_kept() {
  train_sample m --dev "$sample/dev.conllu" --log log --epochs 4 --save-every 2 2>err
  contains err '^parser epoch 4/4: [0-9]+ words/s, .* training errors, dev UAS .* MiB, .* left$'
  holds 'all(has("stage", "epoch", "seconds", "mix_seconds", "words_per_second", "rss_bytes"))' log
  best=$(jq -s 'map(select(.stage == "parser")) | max_by(.dev_uas + .dev_las).dev_las' log)
  scores_hold m "$sample/dev.conllu" "(.las - $best | fabs) < 0.001"
  arcmix info --json m.epoch2 | holds '.training.parser_epoch == 2'
}

test_unlabelled_data_trains_and_comes_back_in_three_columns() {
  arcmix convert --to malt "$sample/train.conllu" | cut -f1-3 >train.dp
  arcmix train --train - --model m <train.dp
  cut -f1,2 train.dp | arcmix parse --model m | arcmix eval --gold train.dp --system - --json |
    holds '.convention == "ptb" and .uas > 95 and .las == null'
  cut -f1 train.dp >words
  refuses 1 '^words:1: .*train --tagger' arcmix parse --model m words
}

test_crossing_arcs_are_learnt_unless_forced_off() {
  local file=$cases/accept/crossing-arcs.conllu
  arcmix train --train "$file" --model m --epochs 30
  scores_hold m "$file" '.uas == 100'
  arcmix train --train "$file" --model m --epochs 30 --projective
  scores_hold m "$file" '.uas < 100 and .uas > 70'
}

test_own_templates_decide_what_the_model_needs() {
  printf '[pruner]\nh.form d.form\n[label]\nd.form\n[arc]\nh.form d.form dist\n' >words.txt
  train_sample m --features words.txt
  arcmix info --json m | holds '.needs == ["FORM"]'
  arcmix info --templates m >again.txt
  train_sample again --features again.txt
  cmp m again
  printf '[sibling]\ns.form d.form\n' >part.txt
  refuses 1 '^part.txt: .* needs an \[arc\] section' train_sample m --features part.txt
  printf '[tagger]\nd.form\n' >part.txt
  refuses 1 '^part.txt: none of its sections is used' train_sample m --features part.txt
  echo 'h.from' >>words.txt
  refuses 1 '^words.txt:7: unknown attribute' train_sample m --features words.txt
}

# blank COLUMN PART [EVERY]: a part of the sample with _ in that column, on every so many lines.
blank() {
  awk -F'\t' -v OFS='\t' -v column="$1" -v every="${3:-1}" \
    'NF > 2 && NR % every == 0 { $column = "_" } 1' "$sample/$2.conllu"
}

test_input_that_will_parse_worse_gets_a_warning() {
  train_sample m --epochs 1
  blank 3 dev | arcmix parse --model m 2>err >out
  contains err '^warning: <stdin>:3: the input has no LEMMA'
  blank 4 dev 2 | arcmix parse --model m 2>err >out
  contains err '^warning: <stdin>:3: some words have no UPOS'
  tr '[:upper:]' '[:lower:]' <"$sample/dev.conllu" >foreign.conllu
  arcmix parse --model "$stored/v1.model" foreign.conllu 2>err >out
  contains err "^warning: foreign.conllu:3: .* not in the model's tag set.* replace them"
  arcmix parse --model "$stored/v1.model" --retag foreign.conllu 2>err >out
  [[ ! -s err ]] || fail "$(cat err)"
}

test_dev_data_is_read_as_parse_reads_it_or_refused() {
  blank 5 train | awk -F'\t' -v OFS='\t' 'NF == 10 { $6 = "_" } 1' >upos.conllu
  blank 5 dev | arcmix convert --to malt >dev.tab
  arcmix train --train upos.conllu --dev dev.tab --model m --epochs 2 2>err
  contains err '^warning: dev.tab: the dev data lacks LEMMA'
  uas=$(arcmix info --json m | jq .dev_scores.uas)
  scores_hold m dev.tab "(.uas - $uas | fabs) < 0.01"
  refuses 1 '^dev.tab: the dev data lacks UPOS' train_sample m --dev dev.tab
}

test_a_tagger_is_scored_only_on_what_it_predicts() {
  arcmix convert --to malt "$sample/train.conllu" | cut -f1,2 >tagged
  arcmix train --tagger-only --train tagged --dev "$sample/dev.conllu" --model m
  xpos=$(arcmix tag --model m "$sample/dev.conllu" |
    arcmix eval --gold "$sample/dev.conllu" --system - --json | jq .xpos_accuracy)
  arcmix info --json m |
    holds ".labels == 0 and (.dev_scores | keys == [\"tag_accuracy\"] and (.tag_accuracy - $xpos | fabs) < 0.01)"
  blank 5 dev >upos.conllu
  refuses 1 'no XPOS to score the tagger on' \
    arcmix train --tagger-only --train tagged --dev upos.conllu --model m
}

test_gaps_in_training_columns_are_reported_and_not_learnt_as_tags() {
  arcmix convert --to malt "$sample/train.conllu" | sed '3~3s/\t[^\t]*/\t_/' >gaps.tab
  arcmix train --train gaps.tab --tagger-only --model m 2>err
  contains err '^warning: only [0-9]+% of the training words have XPOS$'
  arcmix tag --model m gaps.tab | cut -f2 >tags
  if grep -x _ tags; then fail "_ was learnt as a tag"; fi
  arcmix train --train gaps.tab --model m --epochs 1
  cut -f1 gaps.tab >words
  refuses 1 'train --tagger' arcmix parse --model m words
  arcmix train --train gaps.tab "$sample/dev.conllu" --model m --epochs 1 2>err
  contains err 'have UPOS, so the model leaves it out'
}

test_tagger_model_parses_bare_words() {
  train_sample m --tagger
  arcmix convert --to tokens "$sample/test.conllu" | arcmix parse --model m --format tokens >bare
  arcmix eval --gold "$sample/test.conllu" --system bare --json | holds '.upos_accuracy > 75 and .uas > 60'
  arcmix parse --model m --retag "$sample/test.conllu" | grep -v '^#' | cut -f4-8 | cmp - <(grep -v '^#' bare | cut -f4-8)
  arcmix tag --model m "$sample/test.conllu" | cut -f7- | cmp - <(cut -f7- "$sample/test.conllu")
}

test_tagger_alone_trains_from_two_columns() {
  arcmix convert --to malt "$sample/train.conllu" | cut -f1,2 >tagged
  arcmix train --train tagged --model m --tagger-only
  cut -f1 tagged | arcmix tag --model m | arcmix eval --gold tagged --system - --json |
    holds '.tag_accuracy > 95 and .uas == null'
  arcmix check --tagger-only tagged >out
  contains out '^sentences +40$'
  refuses 2 'keeps the stages' train_sample other --init-model m --tagger
  refuses 1 'only tags' arcmix parse --model m tagged
  refuses 1 '^tagged:1: HEAD is missing' arcmix train --train tagged --model m
}

test_init_model_remembers_old_data_and_learns_new_labels() {
  train_sample first --preset fast
  refuses 2 'keeps the preset of that model, fast' train_sample m --init-model first --preset standard
  # Enough new labels to widen the labeller's rows.
  awk -F'\t' -v OFS='\t' '$8 == "punct" || $8 == "det" { $8 = $8 ":" ++n } 1' "$sample/dev.conllu" >new.conllu
  arcmix train --train new.conllu --init-model first --model second --epochs 2
  scores_hold second "$sample/train.conllu" '.las > 95'
  arcmix parse --model second new.conllu >out
  contains out 'punct:[0-9]'
  arcmix info --json second | holds '.training.preset == "fast"'
}

test_skip_invalid_reports_each_bad_sentence() {
  train_sample m --train "$cases/refuse/cycle.conllu" "$cases/refuse/own-head.tab" --skip-invalid 2>err
  contains err 'cycle.conllu:[0-9]+: .*skipped'
  contains err 'skipped 2 invalid sentences'
}

test_many_skipped_sentences_hide_no_later_warning() {
  for _ in {1..120}; do printf '1\ta\ta\tX\tX\t_\t9\tdep\t_\t_\n\n'; done >bad.conllu
  train_sample m --epochs 1 --train bad.conllu --skip-invalid \
    --dev "$sample/dev.conllu" "$cases/refuse/cycle.conllu" 2>err
  contains err '^warning: 19 more warnings not shown'
  contains err '^warning: .*skipped 120 invalid sentences'
  contains err '^warning: .*cycle.conllu:[0-9]+: .*sentence skipped'
}

test_encoded_corpus_gives_the_same_model() {
  arcmix encode --output corpus "$sample/train.conllu"
  train_sample from-text --epochs 2
  ranks 2 train --train corpus --model from-corpus --epochs 2
  cmp from-text from-corpus
  printf X | dd of=corpus bs=1 seek=100 conv=notrunc status=none
  refuses 1 '^corpus: the encoded corpus is damaged' arcmix train --train corpus --model m
}

# The long runs take one thread each, as other tests have the other cores.
test_accuracy_floor_on_wsj_sample() {
  needs_plain_build
  local wsj=$root/../shared/treebanks/wsj_sample
  [[ -d $wsj ]] || skip "no treebank at $wsj"
  arcmix train --train "$wsj/train" --dev "$wsj/dev" --threads 1 --model m
  scores_hold m "$wsj/test" '.words == 11034 and .uas >= 91.5'
}

# From 100,000 words on there are no third-order parts, fewer epochs, and changes are held back.
test_accuracy_floor_with_the_settings_of_a_large_corpus() {
  needs_plain_build
  copies 400 >big.conllu
  arcmix train --train big.conllu --threads 1 --model m --log log
  holds 'last | .words >= 100000 and .changes_applied < .changes_sent' log
  arcmix info --templates m >templates
  if grep -F '[tri-sibling]' templates; then fail "it has third-order parts"; fi
  "$root/scripts/lib/distinct-copies.sh" "$sample/test.conllu" 1 1 >test.conllu
  scores_hold m test.conllu '.uas >= 88 and .las >= 84'
}

test_accuracy_floor_on_en_ewt() {
  needs_plain_build
  local ewt=$root/../shared/treebanks/en_ewt
  [[ -d $ewt ]] || skip "no treebank at $ewt"
  arcmix train --train "$ewt/train.conllu" --threads 1 --model m
  scores_hold m "$ewt/test.conllu" '.uas >= 90.1 and .las >= 88.5'
}

test_accuracy_floors_on_bare_words_and_raw_text() {
  needs_plain_build
  local hungarian=$root/../shared/treebanks/hu_szeged
  [[ -d $hungarian ]] || skip "no treebank at $hungarian"
  arcmix train --raw-text --train "$hungarian/train.conllu" --dev "$hungarian/dev.conllu" --threads 1 --model m
  scores_hold m "$hungarian/test.conllu" '.upos_accuracy >= 94.2 and .las >= 75.5' --retag
  "$root/scripts/evaluate.sh" m "$hungarian/test.conllu" --raw-text --json |
    holds '.conll18 | .words.f1 >= 99.6 and .sentences.f1 >= 96 and .lemmas.f1 >= 93.4 and .las.f1 >= 75.2'
}

# It learns from every third document of the dev part, some 8,000 words, to stay quick.
test_accuracy_floors_on_english_raw_text() {
  needs_plain_build
  local ewt=$root/../shared/treebanks/en_ewt
  [[ -d $ewt ]] || skip "no treebank at $ewt"
  awk -v RS= -v ORS='\n\n' '/^# newdoc/ { ++documents } documents % 3 == 0' "$ewt/dev.conllu" >part.conllu
  arcmix train --raw-text --train part.conllu --threads 1 --model m
  "$root/scripts/evaluate.sh" m "$ewt/test.conllu" --raw-text --json |
    holds '.conll18 | .words.f1 >= 98.1 and .sentences.f1 >= 85 and .upos.f1 >= 88.4 and .lemmas.f1 >= 92.5 and .las.f1 >= 67.7'
}

# Which data a run takes from a folder, and which it refuses.
# shellcheck shell=bash disable=SC2154  # run.sh sets the variables.

make_release() {
  mkdir UD
  for part in dev test; do cp "$sample/$part.conllu" "UD/xx-ud-$part.conllu"; done
  awk -v RS= '{ print $0 "\n" >("UD/xx-ud-train-" (NR <= 20 ? "a" : "b") ".conllu") }' \
    "$sample/train.conllu"
}

test_a_treebanks_folder_gives_each_command_its_part() {
  make_release
  train_sample want --dev "$sample/dev.conllu" --epochs 2
  arcmix train --train UD --epochs 2 --model implied
  cmp want implied
  arcmix encode --output corpus UD
  arcmix train --train corpus --dev UD --epochs 2 --model encoded
  cmp want encoded
  arcmix eval --gold UD --system "$sample/test.conllu" --json | holds '.las == 100'
}

test_parts_that_cannot_be_told_apart_are_refused() {
  make_release
  refuses 1 'ud-test.conllu: this is named as a test part' arcmix train --train UD/* --model m
  cp "$sample/test.conllu" UD/all.conllu
  refuses 1 'but also UD/all.conllu' arcmix train --train UD --model m
  rm UD/all.conllu UD/*dev*
  refuses 1 '^UD: the folder has no dev part' arcmix train --train UD --dev UD --model m
  rm UD/*train*
  refuses 1 '^UD: the folder has no train part' arcmix train --train UD --model m
}

test_sentences_without_words_are_refused_or_skipped() {
  awk -F'\t' -v OFS='\t' 'NF > 2 { $2 = $3 = "_" } 1' "$sample/dev.conllu" >blank
  refuses 1 '^blank:.*_ in place of its words' arcmix encode --output corpus blank
  refuses 1 '^blank:.*_ in place of its words' train_sample m --dev blank
  train_sample want --epochs 1
  train_sample m --epochs 1 --train blank --skip-invalid
  cmp want m
}

test_dev_data_that_cannot_pick_an_epoch_is_refused() {
  refuses 1 'holds about 100%' train_sample m --dev "$sample/train.conllu"
  printf 'Go\tV\t0\troot\nhome\tN\t1\tobj\n' >short.tab
  refuses 1 'holds about 100%' arcmix train --train short.tab --dev short.tab --model m
  awk -F'\t' -v OFS='\t' 'NF > 2 { $4 = "x" $4; $5 = "x" $5 } 1' "$sample/dev.conllu" >foreign
  refuses 1 "^foreign: most of the dev data's tags" train_sample m --dev foreign
}

test_guesses_are_refused_and_given_arcs_are_not() {
  train_sample m --epochs 1
  arcmix parse --model m --confidence "$sample/test.conllu" >guessed
  refuses 1 "^guessed:.*parser's guess" arcmix train --partial --train guessed --model new
  refuses 1 "^guessed:.*parser's guess" arcmix encode --output corpus guessed
  arcmix parse --model m --confidence --keep-arcs guessed >again
  diff <(cut -sf7,8,10 guessed) <(cut -sf7,8,10 again)
  lacks again 'confidence = 1'
  arcmix parse --model m --confidence --keep-arcs "$sample/test.conllu" >given
  arcmix train --partial --train given --epochs 1 --model new
}

# Files from other programs: each is read rightly, or gets a message that names the cause.
# shellcheck shell=bash disable=SC2154  # run.sh sets the variables.

other=$cases/other-tools
plain=$cases/twins/plain.conllu

# parses_in_place FILE KEPT-COLUMNS [OPTIONS...]: with the model m, as its twin does.
parses_in_place() {
  arcmix parse --model m "${@:3}" "$other/$1" >out
  diff <(cut -f"$2" out) <(cut -f"$2" "$other/$1")
  arcmix convert --to malt "${@:3}" out 2>/dev/null | cmp - plain.tab
}

test_each_layout_is_read_and_parsed_in_place() {
  arcmix convert --to malt "$plain" >plain.tab
  arcmix train --train plain.tab --model m
  for file in plus-extra-column.cupt plus-fewer-columns.conllup role-columns.conllu \
    gold-columns-only.conll09; do
    arcmix eval --gold "$other/$file" --system "$plain" --json |
      holds '[.las, .xpos_accuracy, .all_words] == [100, 100, 11]'
  done
  parses_in_place plus-extra-column.cupt 1-6,9-
  parses_in_place plus-fewer-columns.conllup 1-4,7-
  parses_in_place role-columns.conllu 1-6,9-
  parses_in_place gold-columns-only.conll09 1-8,10,12-
  parses_in_place not-yet-parsed.conll09 1-8,10,12-
  refuses 1 "seven-columns.conll:1: .*'1.The.the.DT.O.2.det'.*--columns" \
    arcmix parse --model m "$other/seven-columns.conll"
  parses_in_place tags-in-column-four.conll 1-6,9-
  local columns=(--columns "ID,FORM,LEMMA,XPOS,_,HEAD,DEPREL")
  parses_in_place seven-columns.conll 1-5 "${columns[@]}"
  arcmix train --train "$other/seven-columns.conll" "${columns[@]}" --model seven
  arcmix encode --output corpus "${columns[@]}" "$other/seven-columns.conll"
  arcmix train --train corpus --model encoded
  cmp seven encoded
  "$root/scripts/evaluate.sh" seven "$other/seven-columns.conll" "${columns[@]}" --json | holds '.las == 100'
  sed 's/^The\t/A\t/; s/^\.\t/!\t/' plain.tab >reworded.tab
  arcmix train --train reworded.tab --dev "$other/tags-in-column-four.conll" --model m
  arcmix info --json m | holds '.dev_scores.las == 100'
}

test_parse_never_mixes_layouts_in_one_output() {
  refuses 1 'plain.tab:1: this is Malt-TAB in 4 columns, but .*plain.conllu is CoNLL-U' \
    arcmix parse --model "$stored/v1.model" --output out "$plain" "$cases/twins/plain.tab"
  [[ ! -e out ]] || fail "there is an output"
  arcmix parse --model "$stored/v1.model" "$plain" "$cases/twins/plain.conll" | arcmix check >/dev/null
}

test_retagging_leaves_no_gold_tag_to_be_scored() {
  arcmix convert --to malt "$plain" | arcmix train --train - --tagger --model m
  local only_its_own='[.upos_accuracy, .feats_accuracy, .tag_accuracy] == [null, null, null] and .xpos_accuracy > 0'
  scores_hold m "$sample/dev.conllu" "$only_its_own" --retag
  arcmix tag --model m "$sample/dev.conllu" |
    arcmix eval --gold "$sample/dev.conllu" --system - --json | holds "$only_its_own"
}

test_only_the_root_is_labelled_root() {
  arcmix train --train "$other/root-label-inside.conllu" --model m
  arcmix parse --model m "$other/root-label-inside.conllu" >out
  [[ $(cut -f7,8 out | grep root | sort -u) == $'0\troot' ]] || fail "$(cat out)"
}

test_a_cloned_treebank_trains_with_a_word_on_what_it_holds() {
  mkdir -p clone/.git clone/not-to-release
  for part in train dev test; do cp "$sample/$part.conllu" "clone/xx-ud-$part.conllu"; done
  for file in README.md LICENSE.txt stats.xml eval.log not-to-release/notes; do
    echo 'These are not trees.' >"clone/$file"
  done
  arcmix train --train clone --dev "$sample/dev.conllu" --model m --epochs 1 2>err
  contains err '^reading clone/xx-ud-train.conllu$'
  contains err '^passing over clone/.git, clone/LICENSE.txt, clone/README.md, clone/eval.log, '
  cat clone/*.conllu >all
  refuses 1 '^clone/xx-ud-dev.conllu: the training data holds about 100%' \
    ranks 2 train --train all --dev clone/xx-ud-dev.conllu --model m
  arcmix train --train clone/xx-ud-train.conllu --dev clone/xx-ud-dev.conllu --model m --epochs 1 2>err
  lacks err '^warning'
}

test_saved_epochs_replace_no_input() {
  cp "$plain" m.epoch2
  ln -s "$PWD/m.epoch2" other.epoch4
  refuses 2 'm.epoch2: .*would destroy it' arcmix train --train m.epoch2 --model m --save-every 1
  refuses 2 'other.epoch4: .*would destroy it' arcmix train --train m.epoch2 --model other --save-every 2
  refuses 2 'would destroy it' train_sample new --save-every 1 --log new.epoch1
  arcmix train --train m.epoch2 --model m --save-every 3 --epochs 3
  cmp m.epoch2 "$plain"
}

test_odd_contents_are_pointed_out() {
  arcmix check "$other/words-withheld.conllu" "$other/root-label-inside.conllu" 2>err
  contains err '^warning: .*words-withheld.conllu:2: every form is _, in 2 sentences'
  contains err "^warning: .*root-label-inside.conllu:7: 'dawn' is labelled root"
  refuses 1 'words-withheld.conllu:[0-9]+: .*_ in place of its words' \
    arcmix train --train "$other/words-withheld.conllu" --model m
  if arcmix check "$other/range-past-the-end.conllu" >out; then fail "no fault"; fi
  contains out 'range-past-the-end.conllu:16: the range 5-9 runs past the last word, 5$'
  arcmix convert --to conllu "$other/quoted-comma.conllu" | cmp - "$other/quoted-comma.conllu"
  refuses 1 'prose.txt:1: this is running text.*--format tokens' \
    arcmix parse --model "$stored/v1.model" "$other/prose.txt"
}

test_a_missing_label_is_no_error_that_a_model_cannot_avoid() {
  arcmix train --train "$other/some-arcs-unlabelled.conll" --model m
  scores_hold m "$other/some-arcs-unlabelled.conll" '.las == 100 and .label_accuracy == 100'
}

test_convert_joins_files_of_any_layout_into_one_that_can_be_read() {
  local files=("$cases/accept/eight-columns.conll" "$other"/*.cupt "$other"/*.conllup
    "$cases/twins/plain.conll" "$other/role-columns.conllu" "$other/gold-columns-only.conll09")
  for format in malt conllx conllu conll08 conll09; do
    arcmix convert --to $format "${files[@]}" >out 2>err
    arcmix eval --gold "${files[@]}" --system out --json | holds '.las == 100 and .sentences == 12'
  done
}

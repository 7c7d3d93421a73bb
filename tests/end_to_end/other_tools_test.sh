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
  arcmix convert --to malt --columns ID,FORM,LEMMA,XPOS,_,HEAD,DEPREL "$other/seven-columns.conll" |
    cmp - plain.tab
}

test_odd_contents_are_pointed_out() {
  arcmix check "$other/words-withheld.conllu" "$other/root-label-inside.conllu" 2>err
  contains err '^warning: .*words-withheld.conllu:2: every form is _, in 2 sentences'
  contains err "^warning: .*root-label-inside.conllu:7: 'dawn' is labelled root"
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

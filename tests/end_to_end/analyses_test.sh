# Tags, lemmas and trees that come with the input or the training data, and what becomes of them.
# shellcheck shell=bash disable=SC2154,SC2016  # run.sh sets the variables, and awk has its own.

# edit PROGRAM FILE: runs an awk program on each word's line.
edit() {
  awk -F'\t' -v OFS='\t' '$1 ~ /^[0-9]+$/ { '"$1"' } 1' "$2"
}

test_tags_from_another_set_are_replaced_or_refused() {
  train_sample tagger --tagger --epochs 2
  train_sample plain --epochs 2
  edit '$4 = tolower($4); $5 = "x" $5' "$sample/test.conllu" >foreign
  arcmix parse --model tagger --retag foreign | cut -f1,2,4-8 >wanted
  arcmix parse --model tagger foreign 2>err | cut -f1,2,4-8 | cmp - wanted
  contains err 'UPOS and XPOS tags here are not in'
  refuses 1 "foreign:[0-9]+: .*not in the model's tag set" arcmix parse --model plain foreign

  # Only the column that is foreign goes, and only in the part of the file that has it.
  edit '$5 = "x" $5' "$sample/test.conllu" | cat "$sample/train.conllu" - >joined
  arcmix parse --model tagger joined >out
  cmp <(cut -f1-4 out) <(cut -f1-4 joined)
  [[ $(cut -sf5 out | grep -c '^x') == 0 ]] || fail "foreign tags are left"
  refuses 1 'XPOS tags here are not in' arcmix parse --model plain joined

  edit 'if (++words == 3) $5 = "RARE"' "$sample/test.conllu" >rare
  arcmix parse --model plain rare >out
  arcmix parse --model tagger rare | cut -f1-6 | cmp - <(cut -f1-6 rare)
}

test_a_column_that_part_of_the_data_lacks_teaches_nothing() {
  copies 4 >extra
  train_sample whole --tagger-only
  arcmix tag --model whole "$sample/train.conllu" | arcmix eval --gold "$sample/train.conllu" --system - --json >alone
  for blank in '$6 = "_"' '$5 = "_"' '$4 = "_"' '$5 = $6 = "_"'; do
    edit "$blank" extra | cat - "$sample/train.conllu" >joined
    arcmix train --tagger-only --train joined --model m
    arcmix tag --model m "$sample/train.conllu" >out
    [[ $(cut -sf4,5 out | grep -c _) == 0 ]] || fail "no tag with $blank"
    arcmix eval --gold "$sample/train.conllu" --system out --json | cat alone - |
      holds '.[1].feats_accuracy > .[0].feats_accuracy - 3 and .[1].tag_accuracy > .[0].tag_accuracy - 3'
  done
}

test_a_new_tree_takes_what_went_with_the_old() {
  train_sample m --tagger --epochs 2
  printf '%b\n' '1\tShe\tshe\tPRON\tPRP\t_\t0\troot\t0:root\tHeadProb=0.999|Note=kept' \
    '1.1\tis\tbe\tAUX\tVBZ\t_\t_\t_\t1:cop\t_' '2\topens\topening\tNOUN\tNNS\t_\t1\tdep\t1:dep\t_' \
    '3\t.\t.\tPUNCT\t.\t_\t1\tpunct\t1:punct\t_' '' >in
  arcmix parse --model m in >out
  diff <(cut -sf1,9,10 out) <(printf '1\t_\tNote=kept\n2\t_\t_\n3\t_\t_\n')
  arcmix parse --model m --keep-arcs in | cut -f1-9 | cmp - <(cut -f1-9 in)
  arcmix tag --model m in >out
  diff <(cut -sf3,4,9 out) <(printf 'she\tPRON\t0:root\nbe\tAUX\t1:cop\n_\tVERB\t1:dep\n.\tPUNCT\t1:punct\n')
  printf '1\tShe\tshe\tPRON\tPRP\t_\t0\troot\t0\troot\n\n' | arcmix parse --model m --format conllx >out
  contains out $'\troot\t_\t_$'
}

test_a_model_holds_no_string_that_one_sentence_had() {
  rest='\tX\tX\t_\t0\troot\t_\t_'
  {
    cat "$sample/train.conllu"
    printf '%b\n' '# text = Ken' "1\tKen\tKen.Hidden@example.org$rest" ''
    printf '%b\n' '# text = Qzwx' "1\tQzwxcode\tQ$rest" ''
    printf '%b\n' '# text = ab' '1-2\tab\t_\t_\t_\t_\t_\t_\t_\t_' "1\tprivy\tprivy$rest" \
      '2\tcouncil\tcouncil\tX\tX\t_\t1\tdep\t_\t_' ''
    for _ in 1 2; do printf '%b\n' '# text = wemt' "1\twemt\tjgo$rest" ''; done
  } >train
  arcmix train --raw-text --epochs 2 --train train --model m --checkpoint checkpoint
  for file in m checkpoint; do
    [[ $(grep -aciE 'hidden|zwxcode|privy|council' $file) == 0 ]] || fail "$file holds a rare string"
    grep -aq jgo $file
  done
}

test_documents_end_so_that_another_may_follow() {
  train_sample m --raw-text --preset fast --epochs 2
  printf 'The ferry left.' >ends
  arcmix tokenise --model m ends >out
  [[ $(grep . out | tail -1 | cut -f10) == SpacesAfter= ]] || fail "$(cat out)"
  arcmix convert --to text out | cmp - ends
  printf 'The ferry\xe2\x80\xa9left\0at dawn\0\0\0' >odd
  arcmix parse --model m --format text odd >out
  [[ $(grep -c '^# newpar' out) == 2 ]] || fail "U+2029 ended no paragraph"
  contains out '^# text = left at dawn$'
  arcmix convert --to text out | cmp - odd
}

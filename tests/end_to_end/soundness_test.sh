# Training at the edges: much data on few shards, little data on a large model, and many tags.
# shellcheck shell=bash disable=SC2154  # run.sh sets the variables.

# noisy_copies N: copies of the sample in which one head in eight has moved to the root's word. Like
# real text, it cannot be learnt without errors.
noisy_copies() {
  for ((copy = 0; copy < $1; copy++)); do cat "$sample/train.conllu"; done |
    awk -F'\t' -v OFS='\t' 'NF == 10 && $7 == 0 { root = $1 } NF < 10 { root = 0 }
      NF == 10 && (state = (state * 48271 + 11) % 2147483647) % 8 == 0 && root && $7 { $7 = root } 1'
}

test_the_pruner_keeps_its_heads_on_a_large_corpus_in_one_shard() {
  needs_plain_build
  noisy_copies 1500 >big.conllu
  # Capitals make other sentences of them, with the same features.
  awk -F'\t' -v OFS='\t' '$1 == 1 { $2 = toupper($2) } 1' "$sample/train.conllu" >dev.conllu
  arcmix train --train big.conllu --dev dev.conllu --shards 1 --preset fast --epochs 1 \
    --model m --log log 2>err
  holds 'map(select(.stage == "pruner"))[-1] | .words > 400000 and .dev_heads_kept > 99' log
  scores_hold m "$sample/train.conllu" '.uas > 97'
  lacks err 'keeps only|getting worse'
}

test_a_pruner_that_loses_heads_is_noticed_without_dev_data() {
  printf '[pruner]\nbias\n' >blind.txt
  awk 'BEGIN { for (n = 0; n < 20; n++) { for (i = 1; i <= 60; i++)
    print "w\tX\t" (i == 1 ? 0 : (state = (state * 48271 + 11) % 2147483647) % (i - 1) + 1); print "" } }' >random.tab
  arcmix train --train random.tab --features blind.txt --preset fast --epochs 1 --model m 2>err
  contains err '^warning: the pruner keeps only [0-9.]+% of the heads'
}

test_a_few_sentences_adapt_a_large_model_on_any_ranks() {
  needs_plain_build
  copies 150 >big.conllu
  arcmix train --train big.conllu --preset fast --model first
  arcmix train --train "$sample/dev.conllu" --init-model first --model second
  ranks 2 train --train "$sample/dev.conllu" --init-model first --model again
  cmp second again
  copies 1 >old.conllu
  scores_hold second old.conllu '.las > 99'
  scores_hold second "$sample/dev.conllu" '.las > 90'
}

# with_values N: N words, each with its own value of one feature.
with_values() {
  awk -v count="$1" 'BEGIN { for (n = 0; n < count; n++)
    printf "1\t%c%c%c\t_\tNOUN\t_\tClass=V%d\t0\troot\t_\t_\n\n", 97 + n % 26, 97 + n / 26 % 26, 97 + n / 676, n }'
}

test_every_tag_within_the_limit_can_be_predicted() {
  with_values 2100 >too-many.conllu
  refuses 1 "a tagger's limit is 2048" arcmix train --tagger-only --train too-many.conllu --model m
  needs_plain_build
  with_values 700 >train.conllu
  arcmix train --tagger-only --train train.conllu --model m
  arcmix tag --model m train.conllu | arcmix eval --gold train.conllu --system - --json |
    holds '.feats_accuracy > 99'
}

test_options_and_templates_that_cannot_be_followed_are_pointed_out() {
  printf '[arc]\nh.form d.form\nh.lemma d.tag\n' >own.txt
  arcmix convert --to malt --output train.tab "$sample/train.conllu"
  arcmix train --train train.tab --features own.txt --shards 8 --mix-every 15 --dry-run 2>err >plan
  contains err '^warning: --mix-every 15 becomes 8'
  contains err "^warning: own.txt: the template 'd.tag h.lemma' in \[arc\] is left out"
}

# The ceiling, the plan, and input that is too large.
# shellcheck shell=bash disable=SC2154  # run.sh sets the variables.

test_plan_is_near_the_real_peak_and_memory_is_flat() {
  needs_plain_build
  copies 100 >big.conllu
  arcmix train --train big.conllu --dev "$sample/dev.conllu" --threads 1 --dry-run >plan
  planned=$(awk '$1 == "total" { print $2 * 1048576 }' plan)
  arcmix train --train big.conllu --dev "$sample/dev.conllu" --threads 1 --model m --log log
  holds ".[-1].peak_rss_bytes / $planned | . > 0.87 and . < 1.15" log
  holds 'map(select(.stage == "parser").rss_bytes) | .[-1] <= 1.1 * .[1]' log
}

test_a_refusal_names_a_budget_that_works_and_holds() {
  needs_plain_build
  copies 300 >big.conllu
  refuses 1 'needs at least --memory [0-9]+M' arcmix train --train big.conllu --model m --memory 8M
  least=$(grep -Eo 'least --memory [0-9]+' refused.err | cut -d' ' -f3)
  arcmix train --train big.conllu --model m --memory "${least}M" --log log --epochs 2
  holds "all(.peak_rss_bytes <= $least * 1048576) and any(.evicted > 0)" log
  refuses 1 'needs at least' arcmix train --train big.conllu --dry-run --memory "$((least - 4))M"
  refuses 1 'or give --max-weights [0-9]+' \
    arcmix train --train big.conllu --dry-run --memory 100M --max-weights 9000000
  arcmix train --train big.conllu --dry-run --memory 100M \
    --max-weights "$(grep -Eo 'give --max-weights [0-9]+' refused.err | cut -d' ' -f3)"
  SLURM_MEM_PER_NODE=30 refuses 1 'has 15.0 MiB \(Slurm, shared by 2 ranks\)' \
    ranks 2 train --train big.conllu --model m
}

test_weights_stay_under_their_cap() {
  train_sample m --max-weights 2000 --log log 2>err
  contains err 'weights evicted at the cap'
  holds 'all(.weights <= 2000)' log
  scores_hold m "$sample/train.conllu" '.uas > 80'
}

# chain WORDS: one sentence in which each word heads the next.
chain() {
  awk -v n="$1" 'BEGIN { for (i = 1; i <= n; i++) print "w" i % 50 "\tNN\t" i - 1 "\tdep"; print "" }'
}

test_long_sentences_are_set_aside_but_still_parsed() {
  chain 260 >long.tab
  train_sample m --train long.tab --epochs 1 2>err
  contains err '1 sentences with 260 words are longer than --max-length 250'
  chain 7000 >longer.tab
  refuses 1 'most of the words' train_sample m --train longer.tab
  arcmix parse --model "$stored/v1.model" --retag longer.tab | arcmix check >out
  contains out '^words +7000$'
  contains out '^several roots +0 '
}

test_too_many_labels_are_refused_with_the_cause() {
  awk 'BEGIN { for (i = 0; i < 5000; i++) print "a\tX\t0\tlabel" i "\n" }' >labels.tab
  refuses 1 '^labels.tab:2001: more than the limit of 1000 different labels' \
    arcmix train --train labels.tab --model m
}

test_untokenised_text_gets_a_warning() {
  printf 'Well,\tX\t2\nhello!\tX\t0\n' | arcmix train --train - --dry-run 2>err >plan
  contains err 'looks untokenised'
}

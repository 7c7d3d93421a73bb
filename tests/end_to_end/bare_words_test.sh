# What helps a parse from bare words: vectors, and the rules that labels obey.
# shellcheck shell=bash disable=SC2154  # run.sh sets the variables.

# An awk function for words whose letters say nothing of their number's being odd.
# Squaring leaves no pattern in the letters that the LSTM could learn.
word='function word(n,  text, i) {
  for (i = 0; i < 7; i++) { n = (n + 20011) * (n + 20011) % 67108859; text = text sprintf("%c", 97 + n % 23) }
  return text
}'

# phrases FIRST LAST: for each number, "see" and its word, which is a noun if the number is odd.
phrases() {
  awk -v first="$1" -v last="$2" "$word"' BEGIN { for (n = first; n <= last; n++)
    printf "see\tVB\t0\troot\n%s\t%s\t1\t%s\n\n", word(n), n % 2 ? "NN" : "RB", n % 2 ? "obj" : "advmod" }'
}

# vectors COUNT: the first number of each tells the word's kind, and the others are noise.
vectors() {
  awk -v count="$1" "$word"' BEGIN { for (n = 1; n <= count; n++)
    print word(n), n % 2 ? 1 : -1, n % 7 / 10, n % 11 / -20, n % 13 / 30 }'
}

test_vectors_teach_words_that_training_never_saw() {
  phrases 1 200 >train.tab
  phrases 201 400 >test.tab
  vectors 400 >words.vec
  arcmix train --tagger --train train.tab --epochs 2 --model plain
  scores_hold plain test.tab '.las < 85' --retag
  arcmix train --tagger --train train.tab --epochs 2 --vectors words.vec --model m --lstm 0
  arcmix train --tagger --train train.tab --epochs 2 --vectors words.vec --model both
  rm words.vec
  scores_hold m test.tab '.las > 97' --retag
  scores_hold both test.tab '.las > 90' --retag
  phrases 401 420 >no-vectors.tab
  scores_hold m no-vectors.tab '.uas == 100' --retag
}

test_vectors_give_one_model_from_any_file_on_any_ranks_and_after_resuming() {
  phrases 1 60 >train.tab
  vectors 100 >words.vec
  { echo 100 4 && cat words.vec; } | gzip >words.vec.gz
  local options=(train --tagger --preset fast --train train.tab --vectors)
  arcmix "${options[@]}" words.vec --epochs 2 --threads 1 --model one
  arcmix "${options[@]}" words.vec.gz --epochs 1 --threads 3 --model m --checkpoint c
  arcmix "${options[@]}" words.vec.gz --epochs 2 --model m --checkpoint c --resume
  cmp one m
  vectors 99 >other.vec
  refuses 1 'cannot resume, as --vectors' \
    arcmix "${options[@]}" other.vec --epochs 2 --model m --checkpoint c --resume
  echo 'short 1 2' >>other.vec
  refuses 1 '^other.vec:100: 2 numbers follow' arcmix "${options[@]}" other.vec --model m
  needs_plain_build
  ranks 2 "${options[@]}" words.vec --epochs 2 --model m
  cmp one m
}

test_a_long_file_of_vectors_stays_inside_the_memory_and_keeps_the_training_words() {
  needs_plain_build
  phrases 400001 400200 >train.tab
  vectors 400200 >words.vec
  local train=(arcmix train --tagger --train train.tab --vectors words.vec --epochs 1 --model m)
  refuses 1 'needs at least --memory [0-9]+M' "${train[@]}" --memory 8M
  least=$(grep -Eo 'least --memory [0-9]+' refused.err | cut -d' ' -f3)
  "${train[@]}" --memory "${least}M" --log log
  holds "all(.peak_rss_bytes <= $least * 1048576)" log
  phrases 249001 249200 >among-the-first.tab
  scores_hold m among-the-first.tab '.las > 90' --retag
  phrases 251001 251200 >too-rare.tab
  scores_hold m too-rare.tab '.las < 85' --retag
}

test_a_label_repeats_under_a_head_only_if_it_did_in_training() {
  printf '[label]\nd.form\nd.tag\n' >by-word.txt
  for _ in {1..60}; do
    printf 'saw\tV\t0\troot\nher\tN\t1\tonce\nnow\tR\t1\toften\nhere\tR\t1\toften\n\n'
    printf 'saw\tV\t0\troot\nher\tN\t1\tonce\ntoday\tN\t1\toften\n\n'
  done >train.tab
  arcmix train --train train.tab --features by-word.txt --epochs 1 --model m
  printf 'saw\tV\t0\t_\nher\tN\t1\t_\nher\tN\t1\t_\nnow\tR\t1\t_\n' |
    arcmix parse --model m --keep-arcs | cut -f4 | xargs >labels
  contains labels '^root (once often|often once) often$'
}

test_training_says_what_it_made_of_the_vectors() {
  phrases 1 60 >train.tab
  local options=(train --preset fast --train train.tab --epochs 1 --model m --vectors words.vec)
  vectors 100 >words.vec
  arcmix "${options[@]}" 2>err
  contains err 'kept 100 of 100 vectors of 4 numbers; the training data has 60 of them'
  lacks err 'warning.*words.vec'
  { echo 500 4 && vectors 100; } >words.vec
  refuses 1 '^words.vec: it is cut short, with 100 of the 500 words' arcmix "${options[@]}"
  vectors 100 | sed 's/^/en_/' >words.vec
  refuses 1 'hardly any of its words' arcmix "${options[@]}"
}

test_a_long_alphabetical_file_of_vectors_gives_words_from_its_end() {
  needs_plain_build
  phrases 1 200 >train.tab
  phrases 201 400 >test.tab
  { vectors 400 && seq -f 'Abracadabra%.0f 0 1 1 1' 260000; } | LC_ALL=C sort >words.vec
  arcmix train --tagger --train train.tab --epochs 2 --vectors words.vec --model m
  scores_hold m test.tab '.las > 97' --retag
}

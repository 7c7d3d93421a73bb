# `parse --output-dir` and `--skip-invalid`.
# shellcheck shell=bash disable=SC2154  # run.sh sets the variables.

parse() {
  arcmix parse --model "$stored/v1.model" "$@"
}

# A folder `in` of six files: several formats, gzip, an empty one, and one of many batches.
make_collection() {
  mkdir -p in/deep/er
  cp "$sample/dev.conllu" "$cases/twins/plain.tab" in
  cp "$cases/other-tools/plus-fewer-columns.conllup" "in/deep/with space"
  gzip -c "$sample/test.conllu" >in/deep/er/test.conllu.gz
  copies 60 >in/deep/large.conllu
  touch in/empty
}

# mirrors FOLDER [OPTIONS...]: it has just what parsing each file of `in` alone gives.
mirrors() {
  diff <(cd in && find . -type f | sort) <(cd "$1" && find . -type f ! -path './.arcmix-done/*' | sort)
  find in -type f | while read -r file; do
    parse "${@:2}" "$file" | cmp - <(zcat -f "$1/${file#in/}")
  done
}

test_each_file_gets_its_own_output_and_is_not_parsed_twice() {
  make_collection
  parse --output-dir out --threads 3 in 2>err
  contains err '^wrote 6 files .* 0 done already, 0 failed$'
  mirrors out
  parse --output-dir out in 2>err
  contains err '^wrote 0 files .* 6 done already'

  cp "$sample/train.conllu" in/dev.conllu
  rm out/plain.tab
  : >out/deep/large.conllu
  parse --output-dir out in 2>err
  contains err '^wrote 3 files .* 3 done already'
  mirrors out
  parse --output-dir out --retag in 2>err
  contains err '^wrote 6 files'
  mirrors out --retag
  arcmix tag --model "$stored/v1.model" --output-dir out in 2>err
  contains err '^wrote 6 files'
  train_sample other --tagger-only --epochs 1
  arcmix tag --model other --output-dir out in 2>err
  contains err '^wrote 6 files'
}

test_a_bad_file_stops_no_other() {
  make_collection
  cat in/deep/large.conllu "$cases/refuse/one-tab-lost.conllu" >in/bad.conllu
  ln -s nowhere in/dangling
  cp in/plain.tab in/blocked
  mkdir -p out/blocked
  refuses 1 '^wrote 6 files .* 4 failed$' parse --output-dir out in in/missing
  contains refused.err '^in/bad.conllu:[0-9]+: too few columns'
  contains refused.err '^in/dangling: cannot open'
  contains refused.err '^in/missing: cannot open'
  contains refused.err '^out/blocked: cannot write'
  rm in/{bad.conllu,dangling,blocked}
  mirrors out
}

test_a_killed_job_keeps_the_files_that_it_finished() {
  make_collection
  mv in/plain.tab in/just-before
  copies 1500 >in/last.conllu
  arcmix parse --model "$stored/v1.model" --output-dir out --threads 1 in &
  wait_for out/just-before .
  kill -KILL $!
  wait $! || true
  [[ ! -e out/last.conllu ]] || fail "an unfinished file has its name"
  head -n 12 "$sample/dev.conllu" >in/last.conllu
  parse --output-dir out in 2>err
  contains err '^wrote 1 file .* 6 done already'
  mirrors out
}

test_ranks_share_the_files_and_give_the_same_bytes() {
  make_collection
  ranks 3 parse --model "$stored/v1.model" --output-dir out in 2>err
  [[ $(grep -c '^wrote' err) == 1 ]] || fail "$(cat err)"
  mirrors out
  for rank in 0 1 2; do contains "out/.arcmix-done/$rank" .; done
  [[ $(cat out/.arcmix-done/* | grep -c .) == 6 ]] || fail "a file was parsed twice"
  cp "$cases/refuse/latin1.conll" in
  refuses 1 '^wrote 0 files .* 6 done already, 1 failed' \
    ranks 2 parse --model "$stored/v1.model" --output-dir out in
}

test_an_output_folder_never_holds_the_inputs() {
  make_collection
  refuses 2 'lies in the input folder' parse --output-dir in/out in
  refuses 2 'would destroy it' parse --output-dir in in/dev.conllu
  refuses 2 'not standard input' parse --output-dir out
  refuses 2 'not both' parse --output-dir out --output file in
}

test_skip_invalid_passes_a_bad_sentence_through() {
  printf 'Close\t_\t_\t_\nit\t_\t_\t_\n\n' >good
  printf 'Bad\t_\tx\t_\nline\n\n' >bad
  cat good bad good bad >mixed
  refuses 1 '^mixed:4: HEAD is not a number' parse mixed
  parse --skip-invalid mixed 2>err | cmp - <(parse good && cat bad && parse good && cat bad)
  contains err '^warning: mixed:4: HEAD is not a number'
  contains err '^warning: skipped 2 invalid sentences$'
  parse --skip-invalid --output-dir out mixed 2>err
  contains err '^warning: skipped 2 invalid sentences$'
  parse --skip-invalid mixed | cmp - out/mixed
}

test_a_long_parse_shows_the_time_left() {
  copies 100 >long.conllu
  parse --threads 1 long.conllu 2>err | (read -r && sleep 2.2 && cat) >/dev/null
  contains err '^[0-9]+ words, [0-9]+ words/s, [0-9]+% done, [0-9a-z]+ left$'
}

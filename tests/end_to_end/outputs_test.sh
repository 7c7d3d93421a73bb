# What an output may replace, who may open it, and what a signal leaves.
# shellcheck shell=bash disable=SC2154  # run.sh sets the variables.

parse() {
  arcmix parse --model "$stored/v2.model" "$@"
}

has_mode() {
  [[ $(stat -c %a "$1") == "$2" ]] || fail "$1 has mode $(stat -c %a "$1"), not $2"
}

# write_kind KIND PATH [OPTIONS...]
write_kind() {
  local dev=$sample/dev.conllu
  case $1 in
    table) parse "$dev" --output "${@:2}" ;;
    corpus) arcmix encode "$dev" --output "${@:2}" ;;
    page) arcmix report --system "$dev" --output "${@:2}" ;;
    *)
      local spare=(--model spare)
      [[ $1 != model ]] || spare=()
      arcmix train --train "$dev" --tagger-only --epochs 1 "${spare[@]}" "--$1" "${@:2}"
      ;;
  esac
}

test_an_output_replaces_only_its_own_kind() {
  local kinds=(table corpus page model log checkpoint)
  for kind in "${kinds[@]}"; do
    touch "$kind"
    write_kind "$kind" "$kind"
    write_kind "$kind" "$kind"
  done
  for kind in "${kinds[@]}"; do
    for other in "${kinds[@]}"; do
      [[ $kind != "$other" ]] || continue
      rm -f target && cp -a "$other" target
      refuses 2 '^arcmix: target: .*--force' write_kind "$kind" target
      cmp target "$other"
    done
    write_kind "$kind" target --force
    write_kind "$kind" target
  done
  cp table m.epoch1
  refuses 2 'm.epoch1: .*--force' train_sample m --epochs 1 --save-every 1
}

test_a_table_replaces_only_an_unchanged_output() {
  cp "$sample"/{dev,test,train}.conllu .
  refuses 2 'dev.conllu: .*--force' parse --output ./*.conllu
  refuses 2 'test.conllu: .*--force' arcmix convert --output t*.conllu
  refuses 2 'dev.conllu: .*--force' parse --output dev.conllu </dev/null
  parse --output guess.conllu dev.conllu
  refuses 2 'dev.conllu: .*--force' parse --output dev.conllu guess.conllu
  for part in dev test; do cmp $part.conllu "$sample/$part.conllu"; done

  parse --output guess.conllu test.conllu
  parse test.conllu | cmp - guess.conllu
  echo '# checked' >>guess.conllu
  refuses 2 'has been changed.*--force' parse --output guess.conllu test.conllu
  parse --output guess.conllu test.conllu --force
  refuses 2 'also uses that file' parse --output guess.conllu guess.conllu --force
}

test_the_extension_chooses_the_format_or_is_refused() {
  local dev=$sample/dev.conllu
  for pair in csv:a.csv jsonl:a.JSONL.gz jsonl:a.json conllu:a.txt; do
    parse --output "${pair#*:}" "$dev"
    parse --to "${pair%:*}" "$dev" | cmp - <(gzip -dcf <"${pair#*:}")
  done
  for to in csv conllx; do
    arcmix convert --output "b.$to" "$dev"
    arcmix convert --to $to "$dev" | cmp - "b.$to"
  done
  for pair in csv:c.jsonl conllu:c.csv jsonl:c.conllu csv:c.conll csv:c.tsv; do
    refuses 2 'would mislead' parse --to "${pair%:*}" --output "${pair#*:}" --force "$dev"
  done
  refuses 2 'would mislead' arcmix convert --to malt --output c.conllu "$dev"
  refuses 2 '--to is required' arcmix convert --output c.dat "$dev"
}

test_what_is_trained_is_open_to_no_more_people_than_its_data() {
  umask 022
  cat "$sample/dev.conllu" >open
  cat "$sample/test.conllu" >secret
  chmod 600 secret
  local options=(--epochs 1 --save-every 1 --checkpoint c --log log)
  arcmix train --train open --model m "${options[@]}"
  for file in m m.epoch1 c log; do has_mode $file 644; done
  arcmix train --train open secret --model m "${options[@]}"
  for file in m m.epoch1 c log; do has_mode $file 600; done
  arcmix train --train open --init-model m --model adapted --epochs 1
  has_mode adapted 600
}

test_exceptions_through_a_pipe_count_as_options() {
  mkdir in
  echo 'We go.' >in/a.txt
  for lemma in ONE TWO TWO; do
    arcmix parse --model "$stored/v2.raw-text.model" --output-dir out in \
      --exceptions <(printf 'go\t%s\n' $lemma) 2>err
    contains out/a.txt $lemma
  done
  contains err '1 done already'
}

test_text_and_lists_are_not_taken_for_earlier_outputs() {
  printf 'import os\nprint("hello there, world")\n' >script.py
  printf 'the\t5123\nof\t3000\n' >counts.tsv
  for to in text tokens; do
    refuses 2 'script.py: .*--force' arcmix convert --to $to --output script.py "$sample/dev.conllu"
    for _ in 1 2; do arcmix convert --to $to --output $to.gz "$sample/dev.conllu"; done
  done
  refuses 2 'counts.tsv: .*--force' parse --output counts.tsv "$sample/dev.conllu"
  gzip </dev/null >empty.gz
  parse --output empty.gz "$sample/dev.conllu"
}

test_an_output_folder_keeps_what_is_not_its_own() {
  mkdir one two out
  cp "$sample/dev.conllu" one/corrected
  cp "$sample/dev.conllu" one/foreign
  cp "$sample/dev.conllu" one/shared
  cp "$sample/test.conllu" two/shared
  echo 'My only copy.' >out/foreign
  refuses 1 '^out/foreign: kept.*--force' parse --output-dir out one
  echo '# checked' >>out/corrected
  cp -r out before
  refuses 1 '^out/corrected: kept, as it has been changed' parse --output-dir out --retag one/c*
  refuses 1 '^out/shared: kept, as it is the output of another' parse --output-dir out two
  diff -r before out
  parse --output-dir out --force one 2>err
  contains err '^wrote 2 files .* 1 done already, 0 failed'
  rm -r out/.arcmix-done
  parse --output-dir out one
}

test_the_records_of_each_version_keep_their_meaning() {
  for version in 1 2; do
    cp -r "$stored/done-$version" "$version"
    (
      cd "$version" || exit
      parse --output-dir out in 2>err
      # Another release parses them again.
      [[ $(arcmix --version) != *' 1.1.0' ]] || contains err '^wrote 0 files .* 2 done already'
      echo '# checked' >>out/a.tab
      rm out/b.tab
      refuses 1 '^wrote 1 file .* 1 failed' parse --output-dir out in
      contains out/a.tab checked
    )
  done
  cp -r "$stored/done-2" moved
  cp moved/in/a.tab moved/in/b.tab
  parse --output-dir moved/out moved/in
  cmp moved/out/a.tab moved/out/b.tab
}

test_an_unfinished_run_keeps_its_checkpoint_and_log() {
  arcmix train --train "$sample/dev.conllu" --model m --epochs 100000 --checkpoint c --log log &
  wait_for log '"parser"'
  kill -USR1 $!
  wait $! || (($? == 75))
  cat c log >before
  refuses 2 'checkpoint of an unfinished run; --resume.*--force' train_sample m --checkpoint c
  refuses 2 'log of an unfinished run; --resume.*--force' train_sample m --log log
  cat c log | cmp - before
  train_sample m --epochs 1 --checkpoint c --log log --force
  train_sample other --epochs 1 --checkpoint c --log log
  cp "$stored/v2.finished.checkpoint" c
  train_sample m --epochs 1 --checkpoint c
}

test_a_torn_log_is_carried_on() {
  train_sample m --epochs 2 --checkpoint c --log whole
  head -c -40 whole >log
  arcmix report --log log >/dev/null
  train_sample m --epochs 3 --checkpoint c --log log --resume
  holds 'map(select(.stage == "parser").epoch) == [1, 3]' log
}

test_a_signal_leaves_no_file() {
  mkdir out
  mkfifo pipe
  copies 100 >long
  for signal in TERM HUP KILL; do
    arcmix parse --model "$stored/v2.model" --output out/parsed <pipe &
    exec 3>pipe
    cat long >&3 # More than a pipe holds, so the work has begun.
    kill -"$signal" $!
    if wait $!; then fail "it outlived SIG$signal"; fi
    exec 3>&-
    [[ -z $(ls -A out) ]] || fail "SIG$signal left $(ls -A out)"
  done
}

test_standard_error_without_a_reader_stops_no_work() {
  mkdir in
  cp "$sample"/{dev.conllu,README.md} in
  exec 3> >(true)
  wait $!
  parse --output out in 2>&3
  parse "$sample/dev.conllu" | cmp - out
}

test_an_output_is_open_to_no_more_people_than_its_text() {
  umask 022
  mkdir -p in/private
  for file in open secret group private/inside; do cat "$sample/dev.conllu" >"in/$file"; done
  chmod 600 in/secret
  chmod 640 in/group
  chmod 700 in/private
  parse --output-dir out in
  has_mode out/open 644
  has_mode out/secret 600
  has_mode out/group 640
  has_mode out/private 700
  parse --output-dir out2 in/private
  has_mode out2 700
  parse --output parsed <in/secret
  arcmix convert --to malt --output converted in/private/inside
  arcmix encode --output encoded in/open in/secret
  arcmix report --system in/secret --output page
  for file in parsed converted encoded page; do has_mode $file 600; done
  parse --output parsed in/open
  has_mode parsed 600
  chmod 640 parsed
  chgrp 4321 parsed || skip "this user cannot give a file to another group"
  parse --output parsed in/open
  [[ $(stat -c %a:%g parsed) == 640:4321 ]] || fail "$(stat -c %a:%g parsed)"
  parse --output parsed in/group
  has_mode parsed 600
}

test_every_file_of_a_folder_is_read_or_named() {
  train_sample m --raw-text --epochs 1
  mkdir in
  for name in a.partial b.md notice.txt .hidden {1..9}.pdf; do echo 'The ferry left.' >"in/$name"; done
  printf 'Title\tFog\n\nIt was dark, and nobody slept.\n' >in/c.txt
  echo 'The ferry left.' | gzip >in/D.TXT.GZ
  arcmix parse --model m --output-dir out in 2>err
  contains err '^wrote 5 files'
  contains err '^passing over in/.hidden, in/1.pdf, .*in/9.pdf$'
  gzip -t out/D.TXT.GZ
  printf '%s\n' 'cheap flights' 'bbc news' 'pizza near' 'weather york' 'bus times' >queries
  refuses 1 'could be running text or a table.*--format' arcmix parse --model m queries
  arcmix parse --model m --format lines queries >parsed
  contains parsed '^# text = bbc news$'
}

test_joined_files_have_distinct_ids_and_documents() {
  local word=$'1\tGo\t_\tX\t_\t_\t0\troot\t_\t'
  printf '# newdoc\n# sent_id = 1\n%s\n\n' "${word}SpaceAfter=No" >a
  printf '# sent_id = 1\n%s\n\n# sent_id = 1-2\n%s\n\n' "${word}SpaceAfter=No" "${word}_" >b
  printf '%s\n' '# newdoc' '# sent_id = 1' "${word}SpacesAfter=" '' '# newdoc' '# sent_id = 1-2' \
    "${word}SpaceAfter=No" '' '# sent_id = 1-2-2' "${word}_" '' >expected
  arcmix convert --to conllu a b | diff - expected
}

test_eval_takes_a_gold_token_that_is_invisible() {
  printf 'Go\tX\t0\troot\n⠀\tX\t1\tdep\nnow\tX\t1\tdep\n⠀\tX\t1\tdep\n' >gold
  printf 'Go\tX\t0\troot\nnow\tX\t1\tdep\n' >system
  arcmix eval --convention ud --gold gold --system system --json |
    holds '.conll18 | .tokens.recall == 50 and .las.recall == 50 and .las.precision == 100'
  arcmix eval --convention ud --gold system --system gold --json |
    holds '.conll18 | .tokens.recall == 100 and .las.recall == 100 and .las.precision == 50'
  arcmix eval --convention ud --gold gold --system gold --json | holds '.conll18.tokens.f1 == 100'
}

test_the_helpers_of_these_tests_can_fail() {
  refuses 1 'is no model' eval '(same_model missing missing)'
  refuses 1 'no JSON' eval '(holds "all(.epoch > 0)" /dev/null)'
  refuses 1 'is missing' eval '(lacks missing word)'
}

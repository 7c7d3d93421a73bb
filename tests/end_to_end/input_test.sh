# Reading, checking, converting and scoring files.
# shellcheck shell=bash disable=SC2154  # run.sh sets the variables.

test_every_case() {
  local file expect twin lines line count=0
  while IFS=$'\t' read -r file expect twin lines _; do
    count=$((count + 1))
    if [[ $expect == same ]]; then
      words=$(arcmix eval --gold "$cases/$twin" --system "$cases/$twin" --json | jq .words)
      arcmix eval --gold "$cases/$twin" --system "$cases/$file" --json |
        holds ".uas == 100 and (.las // 100) == 100 and .words == $words"
      arcmix train --train "$cases/$file" --model m --epochs 1 2>/dev/null
      arcmix parse --model m "$cases/$file" | arcmix check >/dev/null
      continue
    fi
    refuses 1 "$file:[0-9]+: " arcmix eval --gold "$cases/$file" --system "$cases/$file"
    refuses 1 "$file:[0-9]+: " arcmix train --train "$cases/$file" --model bad
    line=$(sed -n "s|.*$file:\([0-9]*\):.*|\1|p" refused.err)
    ((line >= ${lines%-*} && line <= ${lines#*-})) || fail "$file: line $line, not $lines"
    [[ ! -e bad ]] || fail "$file gave a model"
  done < <(tail -n +2 "$cases/cases.tsv")
  ((count == 29)) || fail "$count cases"
}

test_parse_leaves_all_else_untouched() {
  local file=$cases/accept/empty-nodes.conllu
  arcmix parse --model "$stored/v1.model" --output out.gz "$file"
  diff <(zcat out.gz | cut -f1-6,10) <(grep -vP '^\d+\.' "$file" | cut -f1-6,10)
  gzip -c "$file" | head -c 100 >cut.conllu.gz
  cp out.gz before.gz
  refuses 1 'cut.conllu.gz:.*cut short' arcmix parse --model "$stored/v1.model" --output out.gz cut.conllu.gz
  cmp out.gz before.gz
}

test_check_lists_every_fault_and_then_the_figures() {
  local status=0
  arcmix check "$cases/refuse" "$cases/accept/crossing-arcs.conllu" >out || status=$?
  ((status == 1)) || fail "status $status"
  for file in "$cases"/refuse/*; do contains out "^$file:[0-9]+: "; done
  contains out '^crossing arcs +[1-9]'
  arcmix check "$sample/train.conllu" >out
  contains out '^sentences +40$'
  contains out '^faults +0$'
}

test_convert_keeps_the_trees_and_says_what_is_lost() {
  for format in malt conllx conll08 conllu; do
    arcmix convert --to $format --output "out.$format" "$sample/dev.conllu" 2>"$format.err"
    arcmix eval --gold "$sample/dev.conllu" --system "out.$format" --json |
      holds '.las == 100 and .xpos_accuracy == 100'
  done
  cmp out.conllu "$sample/dev.conllu"
  contains malt.err 'cannot hold LEMMA'
  contains conllx.err 'cannot hold MISC'
  arcmix convert --to tokens "$sample/dev.conllu" >out.tokens
  contains out.tokens '^We will mend the roof in May \.$'
}

test_eval_shows_where_the_sides_part() {
  sed '5s/farmer/miller/' "$sample/dev.conllu" >other.conllu
  refuses 1 "word 3: gold has 'farmer' at .*dev.conllu:5, system has 'miller' at other.conllu:5" \
    arcmix eval --gold "$sample/dev.conllu" --system other.conllu
  head -12 "$sample/dev.conllu" >short.conllu
  refuses 1 'short.conllu ends after 1 sentences' \
    arcmix eval --gold "$sample/dev.conllu" --system short.conllu
}

test_eval_and_report_align_a_text_that_was_split_differently() {
  local gold=$cases/twins/plain.conllu
  # "at dawn" as one word, and a sentence that ends after "Hungry".
  printf '%s\n' 'The DT 2 det' 'ferry NN 3 nsubj' 'left VBD 0 root' 'atdawn NN 3 obl' '. . 3 punct' \
    'Hungry JJ 3 amod' '' 'gulls NNS 2 nsubj' 'followed VBD 0 root' 'it PRP 2 obj' '. . 2 punct' >system
  arcmix eval --gold "$gold" --system - --by label --compare "$gold" --json <system >out.json
  holds '.conll18 | .words.precision == 90 and .las.precision == 80 and .sentences.f1 == 0' out.json
  holds '.split_alike == false and (.las - .conll18.las.recall | fabs) < 1e-9' out.json
  holds '.compare.las.score == 100 and ([.by.label[] | select(.las == 0).name] | sort) == ["amod", "case", "obl"]' out.json
  arcmix eval --gold "$gold" --system system >out
  contains out '^LAS +80.00 +72.73 +76.19 +88.89$'
  arcmix report --gold "$gold" --system system >page.html
  contains page.html '<td>LAS</td><td>80.00</td><td>72.73</td><td>76.19</td>'
  contains page.html 'Hungry ‖ gulls followed'
  refuses 1 'only --convention ud' arcmix eval --gold "$gold" --system system --convention conll07
  arcmix eval --gold "$gold" --system "$gold" --json | holds '.split_alike and ([.conll18[].f1] | unique) == [100]'
}

test_eval_gives_no_score_for_a_column_that_one_side_lacks() {
  arcmix convert --to malt "$sample/dev.conllu" | cut -f1-3 >system.tab
  arcmix eval --gold "$sample/dev.conllu" --system system.tab --json |
    holds '[.uas, .xpos_accuracy] == [100, 100] and
      ([.las, .upos_accuracy, .feats_accuracy, .tag_accuracy] | unique) == [null]'
  printf 'a\tX\nb\t_\nc\tX\n' >partly.tab
  printf 'a\tX\nb\tX\nc\tY\n' | arcmix eval --gold partly.tab --system - --json |
    holds '.tag_accuracy == 50 and .all_words == 3'
}

test_eval_breaks_down_and_compares() {
  sed 's/\tdet\t/\tamod\t/' "$sample/train.conllu" >worse.conllu
  arcmix eval --gold "$sample/train.conllu" --system worse.conllu --by label arc-length \
    --compare "$sample/train.conllu" --json >out.json
  holds '.by.label[0] | .name == "det" and .las == 0 and .uas == 100' out.json
  holds '([.by.arc_length[].words] | add) == .words' out.json
  holds '.compare.las.p_value < 0.001 and .compare.las.low > 0 and .compare.uas.p_value == 1' out.json
}

test_eval_explains_two_compared_systems_and_missing_labels() {
  local dev=$sample/dev.conllu
  refuses 1 'parts of one system' arcmix eval --gold "$dev" --system "$dev" --compare "$dev" "$dev"
  local bare=$cases/twins/three-columns.dp
  arcmix eval --gold "$bare" --system "$bare" --by label --json | holds '.by.label == []'
  arcmix eval --gold "$bare" --system "$bare" --by label >out
  contains out 'has no label'
}

test_nothing_follows_gzip_data_unnoticed() {
  gzip -c "$sample/dev.conllu" >one.gz
  cat one.gz one.gz <(head -c 100 /dev/zero) >two.gz
  arcmix convert --to conllu two.gz | cmp - <(cat "$sample/dev.conllu" "$sample/dev.conllu")
  cp "$sample/dev.conllu" plain.gz
  arcmix convert --to conllu plain.gz | cmp - "$sample/dev.conllu"
  cat two.gz one.gz >padded.gz
  cat one.gz <(tail -c +2 one.gz) >damaged.gz
  for file in padded.gz damaged.gz "$cases/other-tools/text-after-gzip.conllu.gz"; do
    refuses 1 'gz:[0-9]+: the gzip data is followed by other' arcmix convert --to malt "$file"
  done
}

test_users_text_never_commands_the_terminal() {
  local name=$'a\e[2Jb'
  printf 'x\e[31m\tT\xc2\x9b\t0\tl\e]0;t\a\n' >"$name"
  printf 'y\e[31m\tT\t\e[1m\tl\n' >"$name.bad"
  {
    arcmix check "$name" "$name.bad" || true
    arcmix eval --gold "$name" --system "$name" --by label tag
    arcmix eval --gold "$name" --system "$name" --by label tag --json
    arcmix eval --gold "$name" --system "$name.bad" || true
  } >out 2>&1
  contains out '^a\\u001b\[2Jb.bad:1: '
  contains out '^T\\u009b +1 '
  if LC_ALL=C grep -q $'[\e\a\x9b]' out; then fail "a control character got through"; fi
}

test_report_shows_every_run_of_joined_logs() {
  train_sample m --log log --epochs 3
  cat log log <(tail -1 log) >joined
  arcmix report --log joined >page.html
  contains page.html 'run 1 of 2'
  contains page.html 'run 2 of 2'
}

test_report_is_one_page_where_words_stay_text() {
  printf '%s\t%s\t%s\t%s\n' '<script>' '"><b>' 2 '</svg>' '&amp;' X 0 root >gold.tab
  sed '1s/\t2\t/\t0\t/' gold.tab >system.tab
  train_sample m --dev "$sample/dev.conllu" --log log --epochs 3
  arcmix report --log log --gold gold.tab --system system.tab --output page.html
  contains page.html '&#60;script&#62;.*&#38;amp;'
  contains page.html '<g class="wrong-head">'
  contains page.html 'dev LAS'
  lacks page.html '<script|<b>|src=|href='
  sed '1s/\t2\t/\t1\t/' gold.tab | arcmix report --gold gold.tab --system - --output own-head.html
  contains own-head.html '<g class="wrong-head">'
  echo '{"epoch": ' >>log
  refuses 1 '^log:[0-9]+: ' arcmix report --log log
}

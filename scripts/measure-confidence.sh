#!/usr/bin/env bash
# Usage: scripts/measure-confidence.sh MODEL GOLD [PARSE OPTION...]
# How far `parse --confidence` can be trusted on a CoNLL-U file: the expected calibration error of
# each figure in points, over ten bins of equal width, and the share of the wrong heads that are
# among the least sure tenth of the words. Labels count whole, with their subtypes.
set -euo pipefail
source "$(dirname "$0")/lib/common.sh"

[[ -f ${1:-} && -f ${2:-} ]] || usage
make_work_folder

arcmix parse --model "$1" --confidence --output "$work/parsed" "${@:3}" "$2"
words() { grep -E $'^[0-9]+\t' | cut -f7,8; }

# A line for each word: its three chances, and the head and the label on both sides.
awk -F'\t' -v OFS='\t' '
  /^# confidence = / { sentence = substr($0, 16) }
  $1 ~ /^[0-9]+$/ { n = split($10, misc, /[|=]/); print misc[n - 2], misc[n], sentence, $7, $8 }
' "$work/parsed" | paste - <(arcmix convert --to conllu "$2" | words) |
  LC_ALL=C sort -s -k1,1 >"$work/words"

awk -F'\t' -v words="$(wc -l <"$work/words")" '
  function add(figure, chance, right) { gap[figure, chance < 1 ? int(chance * 10) : 9] += chance - right }
  function error(figure,  bin, sum) {
    for (bin = 0; bin < 10; ++bin) sum += gap[figure, bin] < 0 ? -gap[figure, bin] : gap[figure, bin]
    return 100 * sum / words
  }
  { add(1, $1, $4 == $6); add(2, $2, $5 == $7); add(3, $3, $4 == $6 && $5 == $7) }
  $4 != $6 { ++wrong; found += NR <= words / 10 }
  END {
    printf "HeadProb %.1f  LabelProb %.1f  confidence %.1f  least sure tenth %.1f%%\n",
      error(1), error(2), error(3), wrong ? 100 * found / wrong : 100
  }
' "$work/words"

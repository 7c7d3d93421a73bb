#!/usr/bin/env bash
# Usage: distinct-copies.sh CONLLU FIRST LAST
# Prints copies FIRST to LAST of a treebank, each with its own letters added to forms and lemmas.
set -euo pipefail

for ((copy = $2; copy <= $3; copy++)); do
  # Letters, since features take all digits for the same.
  awk -F'\t' -v OFS='\t' -v mark="_$(tr 0-9 a-j <<<"$copy")" \
    '/^#/ { next } NF > 2 { $2 = $2 mark; $3 = $3 mark } 1' "$1"
done

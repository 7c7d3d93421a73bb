#!/usr/bin/env bash
# Usage: fetch-treebank.sh [--from URL] NAME RELEASE [FOLDER]
# Fetches a Universal Dependencies treebank with git, as train.conllu, dev.conllu and test.conllu
# with its licence, in FOLDER (by default UD_NAME). URL is where the UD_* repositories are.
# Example: scripts/fetch-treebank.sh English-EWT 2.16 ewt && scripts/quickstart.sh ewt
set -euo pipefail
shopt -s nullglob

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

from=https://github.com/UniversalDependencies
if [[ ${1:-} == --from && $# -gt 2 ]]; then
  from=$2
  shift 2
fi
if (($# < 2 || $# > 3)) || [[ $1 == -* ]]; then
  sed -n '2,/^[^#]/s/^# \?//p' "$0" >&2
  exit 2
fi
name=UD_${1#UD_}
release=r${2#r}
folder=${3:-$name}
command -v git >/dev/null || die "git is not installed"
[[ ! -e $folder ]] || die "$folder is already there"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
GIT_TERMINAL_PROMPT=0 git -c advice.detachedHead=false clone --quiet --depth 1 --branch "$release" \
  -- "$from/$name" "$work/clone" || die "cannot fetch release $release of $name from $from"

mkdir "$work/treebank"
for part in train dev test; do
  files=("$work/clone"/*-ud-"$part"*.conllu) # Large treebanks split a part over several files.
  ((${#files[@]} == 0)) || cat "${files[@]}" >"$work/treebank/$part.conllu"
done
parts=("$work/treebank"/*)
((${#parts[@]} > 0)) || die "$name has no *-ud-*.conllu files"
for file in "$work/clone"/{LICENSE,README}*; do cp "$file" "$work/treebank"; done
mkdir -p -- "$(dirname -- "$folder")"
mv -- "$work/treebank" "$folder"
echo "$name $release is in $folder: ${parts[*]##*/}"

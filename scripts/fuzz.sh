#!/usr/bin/env bash
# Usage: scripts/fuzz.sh [SECONDS [TARGET...]]
# Runs libFuzzer, with AddressSanitizer and UndefinedBehaviorSanitizer, for SECONDS (600) on each of
# text, raw_text, rows, templates, model, checkpoint and corpus. Findings are left in build-fuzz.
set -euo pipefail
source "$(dirname "$0")/lib/common.sh"

[[ ${1:-600} =~ ^[0-9]+$ ]] || usage
targets=("${@:2}")
((${#targets[@]} > 0)) || targets=(text raw_text rows templates model checkpoint corpus)
install_build_packages clang libclang-rt-dev
build "$root/build-fuzz" -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=Debug \
  '-DCMAKE_CXX_FLAGS_DEBUG=-O1 -g1' -DARCMIX_SANITIZE=address,undefined -DARCMIX_FUZZERS=ON \
  -DBUILD_TESTING=OFF

cd "$root/build-fuzz"
for target in "${targets[@]}"; do
  mkdir -p "inputs/$target"
  case $target in
    text) cp "$root"/tests/data/cases/{accept,refuse,other-tools}/* inputs/text ;;
    raw_text) cp "$root"/tests/data/cases/text/* inputs/raw_text ;;
    rows) cp "$root"/tests/data/cases/rows/* inputs/rows ;;
    templates) cp "$root"/data/features/* inputs/templates ;;
    *) cp "$root"/tests/data/formats/*."$target" "inputs/$target" ;;
  esac
  "./fuzz_$target" -max_total_time="${1:-600}" -timeout=20 -malloc_limit_mb=256 "inputs/$target"
done

#!/usr/bin/env bash
# Usage: scripts/test.sh [address|thread [CTEST OPTION...]]
# Installs what is missing, builds arcmix and runs all tests, and ruff and mypy. With `address` all
# but Python's run under AddressSanitizer and UndefinedBehaviorSanitizer; with `thread`, those of
# threads run under ThreadSanitizer.
set -euo pipefail
source "$(dirname "$0")/lib/common.sh"

folder=$root/build${1:+-$1}
options=(-DBUILD_TESTING=ON)
selection=()
launcher=()
case ${1:-} in
  '')
    make_python_environment test
    (cd "$root" && "$python" -m ruff format --check && "$python" -m ruff check && "$python" -m mypy)
    options+=(-DARCMIX_BENCHMARKS=ON -DARCMIX_PYTHON=ON "-DPython_EXECUTABLE=$python")
    ;;
  address) options+=('-DARCMIX_SANITIZE=address,undefined') ;;
  thread)
    options+=(-DARCMIX_SANITIZE=thread)
    selection=(-R 'Stream|Threads|slow_pipe|training.alone|^threads')
    ;;
  *) usage ;;
esac
if (($# > 0)); then
  # xxHash's forced inlining does not compile at -Og.
  options+=(-DCMAKE_BUILD_TYPE=Debug
    '-DCMAKE_CXX_FLAGS_DEBUG=-Og -g1 -D_GLIBCXX_ASSERTIONS -DXXH_NO_INLINE_HINTS')
  # Older sanitizer runtimes crash under the wide address randomisation of newer kernels.
  if setarch -R true 2>/dev/null; then launcher=(setarch -R); fi
fi

install_build_packages libgtest-dev libgmock-dev libbenchmark-dev libdnnl-dev git jq iproute2 procps openssl time
build "$folder" "${options[@]}"
"${launcher[@]}" ctest --test-dir "$folder" --output-on-failure --no-tests=error \
  --parallel "$(nproc)" "${selection[@]}" "${@:2}"

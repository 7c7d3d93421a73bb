#!/usr/bin/env bash
# Usage: scripts/check-style.sh
# Runs clang-format, shellcheck and clang-tidy on all code, tests too.
set -euo pipefail
source "$(dirname "$0")/lib/common.sh"

(($# == 0)) || usage
install_build_packages libgtest-dev libgmock-dev libbenchmark-dev clang-format clang-tidy shellcheck
cd "$root"

find include src tests -name '*.cc' -print0 -o -name '*.h' -print0 | xargs -0 clang-format --dry-run --Werror
find scripts tests .ci -type f \( -name '*.sh' -o -name '*.bash' -o -perm -u+x \) -print0 |
  xargs -0 shellcheck --external-sources --source-path=SCRIPTDIR

# Most of clang-tidy's time goes on the libraries' headers, so it reads a folder's files as one.
# Files that Highway includes again, and programs with their own entry point, stand alone.
cmake -S . -B build-tidy --log-level=WARNING -DARCMIX_BENCHMARKS=ON >/dev/null
rm -rf build-tidy/units && mkdir build-tidy/units
while read -r file; do
  if grep -qE 'HWY_TARGET_INCLUDE|LLVMFuzzer|BENCHMARK' "$file"; then
    unit=${file//\//_}
  elif [[ $file == tests/* && $file != tests/api/* ]]; then
    unit=tests.cc
  else
    unit=$(dirname "$file" | tr / _).cc
  fi
  echo "#include \"$root/$file\"  // NOLINT(bugprone-suspicious-include)" >>"build-tidy/units/$unit"
done < <(find src tests -name '*.cc' | sort)

read -ra mpi_flags < <(mpicxx --showme:compile)
make_python_environment test
python_flags=(-isystem "$("$python" -m nanobind --include_dir)"
  -isystem "$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')")
printf '%s\0' build-tidy/units/* | xargs -0 -P "$(nproc)" -I{} clang-tidy --quiet {} -- -std=c++20 \
  -Iinclude -Isrc -Itests -Ibuild-tidy/src/generated "${mpi_flags[@]/#-I/-isystem}" -DOMPI_SKIP_MPICXX \
  "${python_flags[@]}" -DARCMIX_MPI=1 -DHWY_COMPILE_ONLY_STATIC '-DARCMIX_VERSION=""' '-DARCMIX_SOURCE_DIR=""' 2>&1 |
  sed '/ warnings\? generated\.$/d'
echo "Format, shell scripts and lint are clean."

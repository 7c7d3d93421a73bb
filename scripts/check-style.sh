#!/usr/bin/env bash
# Usage: scripts/check-style.sh
# Checks the layers of includes and that each source compiles alone, and runs clang-format, shellcheck
# and clang-tidy on all code, tests too.
set -euo pipefail
source "$(dirname "$0")/lib/common.sh"

(($# == 0)) || usage
install_build_packages libgtest-dev libgmock-dev libbenchmark-dev libdnnl-dev clang clang-format clang-tidy shellcheck
cd "$root"

scripts/check-includes.sh
find include src tests -name '*.cc' -print0 -o -name '*.h' -print0 | xargs -0 clang-format --dry-run --Werror
find scripts tests .ci -type f \( -name '*.sh' -o -name '*.bash' -o -perm -u+x \) -print0 |
  xargs -0 shellcheck --external-sources --source-path=SCRIPTDIR

cmake -S . -B build-tidy --log-level=WARNING -DBUILD_TESTING=OFF >/dev/null
make_python_environment bindings
read -ra mpi_flags < <(mpicxx --showme:compile)
flags=(-std=c++20 -Iinclude -Isrc -Itests -Ibuild-tidy/src/generated "${mpi_flags[@]/#-I/-isystem}"
  -isystem "$("$python" -m nanobind --include_dir)"
  -isystem "$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')"
  -DOMPI_SKIP_MPICXX -DARCMIX_MPI=1 -DHWY_COMPILE_ONLY_STATIC '-DARCMIX_VERSION=""' '-DARCMIX_SOURCE_DIR=""')

# The build joins a folder's files, which hides an include that one of them lacks. So each is parsed
# alone here, after just the libraries' headers that the build precompiles, which halves the time.
# The files that Highway includes again are alone in the build already.
clang++ "${flags[@]}" -w -fpch-instantiate-templates -x c++-header -o build-tidy/common.pch \
  build-tidy/src/CMakeFiles/arcmix_core.dir/cmake_pch.hxx
grep -rLZ --include='*.cc' HWY_TARGET_INCLUDE src |
  xargs -0 -P "$(nproc)" -n 4 clang++ "${flags[@]}" -w -include-pch build-tidy/common.pch -fsyntax-only

# Most of clang-tidy's time goes on the libraries' headers, so it reads many files as one, and
# their private names must differ.
# Files that Highway includes again, and programs with their own entry point, stand alone.
rm -rf build-tidy/units && mkdir build-tidy/units
while read -r file; do
  if grep -qE 'HWY_TARGET_INCLUDE|LLVMFuzzer' "$file" || [[ ${file%/*} == tests/benchmarks ]]; then
    unit=${file//\//_}
  else
    case $file in
      tests/benchmarks/*) unit=simulation.cc ;;
      tests/api/*) unit=api_tests.cc ;;
      tests/*) unit=all_tests.cc ;;
      src/stages/* | src/learn/*) unit=stages.cc ;;
      src/cluster/* | src/mixing/* | src/train/*) unit=learning.cc ;;
      src/api/* | src/cli/* | src/python/* | src/report/* | src/serve/*) unit=fronts.cc ;;
      *) unit=core.cc ;;
    esac
  fi
  echo "#include \"$root/$file\"  // NOLINT(bugprone-suspicious-include)" >>"build-tidy/units/$unit"
done < <(find src tests -name '*.cc' | sort)

# The largest go first, so that the cores finish together.
find build-tidy/units -type f -printf '%s %p\0' | sort -znr | cut -zd' ' -f2 |
  xargs -0 -P "$(nproc)" -I{} clang-tidy --quiet {} -- "${flags[@]}" 2>&1 |
  sed '/ warnings\? generated\.$/d'
echo "Includes, format, shell scripts and lint are clean."

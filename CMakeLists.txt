cmake_minimum_required(VERSION 3.22)
project(arcmix VERSION 1.0.0 LANGUAGES C CXX
        DESCRIPTION "Fast distributed trainer and runner of dependency parsers")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

option(BUILD_TESTING "Build the tests" ON)
option(ARCMIX_BENCHMARKS "Build the kernel benchmarks" OFF)
option(ARCMIX_FUZZERS "Build the libFuzzer targets; needs Clang" OFF)
set(ARCMIX_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow)
if(ARCMIX_SANITIZE)
  add_compile_options(-fsanitize=${ARCMIX_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${ARCMIX_SANITIZE})
endif()
if(ARCMIX_FUZZERS)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

include(GNUInstallDirs)
add_subdirectory(src)

if(BUILD_TESTING AND EXISTS ${PROJECT_SOURCE_DIR}/tests/CMakeLists.txt)
  enable_testing()
  add_subdirectory(tests)
endif()

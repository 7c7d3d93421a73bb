find_package(GTest REQUIRED)
include(GoogleTest)

# A comma would end a generator expression's argument.
string(REPLACE "," " " sanitizers "${ARCMIX_SANITIZE}")

function(add_test_program name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE .)
  target_compile_definitions(${name} PRIVATE ARCMIX_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_definitions(${name} PRIVATE $<$<BOOL:${sanitizers}>:ARCMIX_SANITIZED>)
  # Optimising the tests themselves costs more time than it saves.
  target_compile_options(${name} PRIVATE -O0)
  target_precompile_headers(${name} PRIVATE <gmock/gmock.h>)
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 5)
  target_link_libraries(${name} PRIVATE GTest::gmock arcmix_training)
endfunction()

file(GLOB unit_tests CONFIGURE_DEPENDS
     base/*.cc io/*.cc weights/*.cc neural/*.cc decode/*.cc features/*.cc stages/*.cc format/*.cc
     model/*.cc eval/*.cc)
if(ARCMIX_SANITIZE STREQUAL thread)
  # ThreadSanitizer runs only the tests with these names, so the other files need not be built.
  foreach(file IN LISTS unit_tests)
    file(STRINGS ${file} of_threads REGEX "^TEST.*(Stream|Threads)")
    if(NOT of_threads)
      list(REMOVE_ITEM unit_tests ${file})
    endif()
  endforeach()
endif()
add_test_program(unit_tests ${unit_tests})
target_link_libraries(unit_tests PRIVATE GTest::gtest_main)
gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST)

add_test_program(api_tests api/api_test.cc api/files_test.cc)
target_link_libraries(api_tests PRIVATE GTest::gtest_main arcmix::arcmix)
gtest_discover_tests(api_tests DISCOVERY_MODE PRE_TEST)

# These start MPI, and run as one process and as a job of three ranks.
file(GLOB training_tests CONFIGURE_DEPENDS train/*.cc)
add_test_program(training_tests ${training_tests})
target_link_libraries(training_tests PRIVATE arcmix_launch)
if(ARCMIX_SANITIZE STREQUAL thread)
  set(without_plain_lstm --gtest_filter=-LstmTest.*) # Those are slow, and have one thread.
endif()
add_test(NAME training.alone COMMAND training_tests ${without_plain_lstm})
set(mpi_tests training.alone)
if(ARCMIX_MPI)
  add_test(NAME training.three_ranks COMMAND ${MPIEXEC_EXECUTABLE} --bind-to none -n 3
           $<TARGET_FILE:training_tests>)
  list(APPEND mpi_tests training.three_ranks)
endif()

# Each `test_NAME() {` in these scripts is a test.
file(GLOB scripts CONFIGURE_DEPENDS end_to_end/*_test.sh)
foreach(script IN LISTS scripts)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script})
  get_filename_component(file_name ${script} NAME)
  string(REPLACE _test.sh "" suite ${file_name})
  file(STRINGS ${script} functions REGEX "^test_[a-z0-9_]+\\(\\) {")
  foreach(line IN LISTS functions)
    string(REGEX REPLACE "^test_([a-z0-9_]+).*" "\\1" name ${line})
    add_test(NAME ${suite}.${name}
             COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/end_to_end/run.sh ${script} test_${name})
    list(APPEND mpi_tests ${suite}.${name})
  endforeach()
endforeach()

function(add_python_test name)
  add_test(NAME python.${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/python
           COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/python ${python_environment}
                   ${Python_EXECUTABLE} -m pytest ${ARGN})
  set(mpi_tests ${mpi_tests} python.${name} PARENT_SCOPE)
endfunction()

# Python's tests are in three parts, so that they can share the cores. A sanitizer gets the quick one.
if(ARCMIX_PYTHON)
  set(slow test_catalogue_script.py test_docs.py test_english.py test_get.py test_languages.py
           test_real_text.py test_results_script.py test_spacy.py test_training.py)
  list(TRANSFORM slow PREPEND --ignore= OUTPUT_VARIABLE without_slow)
  if(ARCMIX_SANITIZE MATCHES address)
    # Python is built without the sanitizer, whose library must be loaded first, and must find the
    # C++ library's `throw`. With plain malloc, it sees the bounds of each Python object.
    foreach(library asan stdc++)
      execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=lib${library}.so
                      OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
      string(APPEND preloaded ${path}:)
    endforeach()
    # These are long, and do only what shorter ones and the unit tests do too.
    list(APPEND without_slow -k "not offsets_give_the_token and not an_adapted_model")
    set(python_environment LD_PRELOAD=${preloaded} PYTHONMALLOC=malloc)
  endif()
  # Capturing only Python's own streams lets a sanitizer's report through.
  add_python_test(quick --capture=sys --ignore=test_teacher.py ${without_slow})
  if(NOT ARCMIX_SANITIZE)
    add_python_test(slow ${slow})
    add_python_test(teacher test_teacher.py)
  endif()
endif()

# Open MPI never frees its own memory, so leaks are looked for only where it does not run.
set(environment
    ARCMIX_BUILD=${PROJECT_BINARY_DIR} ARCMIX_SANITIZE=${ARCMIX_SANITIZE} ASAN_OPTIONS=detect_leaks=0
    ARCMIX_MPI=$<BOOL:${ARCMIX_MPI}>
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_odls_base_sigkill_timeout=0)
set_tests_properties(${mpi_tests} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77
                     TIMEOUT 600)

# The longest start first, so that none is left to run alone at the end.
set(long_tests ${mpi_tests})
list(FILTER long_tests INCLUDE REGEX "^python|accuracy_floor|training.alone")
set_tests_properties(${long_tests} PROPERTIES COST 100)

# Ranks that share their cores with other tests spend their time waiting for each other.
list(FILTER mpi_tests INCLUDE REGEX "^cluster|three_ranks|slow_rank|kills")
set_tests_properties(${mpi_tests} PROPERTIES RUN_SERIAL ON)

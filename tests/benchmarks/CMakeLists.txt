find_package(benchmark REQUIRED)
add_executable(kernel_benchmarks kernels.cc)
target_compile_definitions(kernel_benchmarks PRIVATE ARCMIX_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(kernel_benchmarks PRIVATE arcmix_training benchmark::benchmark)

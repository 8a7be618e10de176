# Smoke, regression and umbrella targets with architecture gates, laid out like Composable Kernel.
# The operations compute on the CPU, so it runs on any machine.
cmake_minimum_required(VERSION 3.22)
project(tiers CXX)
set(CMAKE_CXX_STANDARD 17)

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}/../../cmake")
include(HipTestHierarchy)
find_package(GTest REQUIRED)

set(GPU_TARGETS "gfx90a:xnack+;gfx1100" CACHE STRING "The architectures to build for")
set(SMOKE_BUDGET 30 CACHE STRING "The seconds that a smoke test may take")

hip_test_group(smoke BUDGET ${SMOKE_BUDGET})

# add_gemm_test(<name> <tile> <size> <keywords of hip_test_add>...)
function(add_gemm_test name tile size)
  add_executable(${name} test_gemm.cc)
  target_compile_definitions(${name} PRIVATE TILE=${tile} SIZE=${size})
  hip_test_add(${name} GROUPS tile_gemm_tests ${ARGN})
endfunction()

add_gemm_test(test_gemm_xdl 32 40 GROUPS smoke ARCHS gfx9 gfx11 gfx12)
add_gemm_test(test_gemm_wmma 16 40 GROUPS smoke ARCHS gfx11 gfx12)
add_gemm_test(test_gemm_mx 64 40 GROUPS smoke ARCHS gfx95)
add_gemm_test(test_gemm_large 32 150 GROUPS regression)

add_executable(test_reduce test_reduce.cc)
target_link_libraries(test_reduce PRIVATE GTest::gtest_main)
hip_test_add(test_reduce GROUPS smoke tile_reduce_tests)

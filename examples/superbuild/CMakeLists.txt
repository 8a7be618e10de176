# A library, two providers and one integration executable that they share, laid out like hipDNN.
# The engines compute on the CPU, so it runs on any machine.
cmake_minimum_required(VERSION 3.22)
project(superbuild CXX)
set(CMAKE_CXX_STANDARD 17)

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}/../../cmake")
include(HipTestHierarchy)
find_package(GTest REQUIRED)

set(GPU_TARGETS "gfx942;gfx950" CACHE STRING "The architectures to pack kernels for")

add_subdirectory(dnn)
add_subdirectory(integration-tests)
add_subdirectory(blas-provider)
add_subdirectory(kernel-provider)

hip_test_install(DESTINATION bin/dnn)

cmake_minimum_required(VERSION 3.22)
project(quickstart CXX)

# Outside this repository, `hth modules DIR` writes this directory.
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}/../../cmake")
include(HipTestHierarchy)

hip_test_discover_variants(FALLBACK HOST)

# ninja check-hip-catch, check-hip-catch-unit, check-hip-catch-unit-kernels, ...
hip_test_catch_tree(catch)

add_subdirectory(engine)

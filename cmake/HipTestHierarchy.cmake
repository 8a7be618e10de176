# Hierarchical check targets, labels, and per-variant CTest and LIT entries for HIP/ROCm projects.
#
# Each public function only records its call. When the top-level directory ends, `hth generate`
# turns the records into <build>/hth/targets.cmake and the entries. docs/cmake.md is the reference.

if(CMAKE_VERSION VERSION_LESS 3.22)
  message(FATAL_ERROR "HipTestHierarchy needs CMake 3.22 or later, and this is ${CMAKE_VERSION}")
endif()
include_guard(GLOBAL)
cmake_policy(VERSION 3.22)

set_property(GLOBAL PROPERTY _HTH_VERSION 0.1.0)

include("${CMAKE_CURRENT_LIST_DIR}/HipTestHierarchy/detail_find_hth.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/HipTestHierarchy/detail_record.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/HipTestHierarchy/detail_generate.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/HipTestHierarchy/detail_tree.cmake")

include("${CMAKE_CURRENT_LIST_DIR}/HipTestHierarchy/add.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/HipTestHierarchy/catch_tree.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/HipTestHierarchy/discover_variants.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/HipTestHierarchy/executable.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/HipTestHierarchy/group.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/HipTestHierarchy/install.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/HipTestHierarchy/llvm_test_suite.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/HipTestHierarchy/simple_tree.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/HipTestHierarchy/variant.cmake")

_hth_find_hth()
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _hth_generate_last)

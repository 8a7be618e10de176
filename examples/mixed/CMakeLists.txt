# A kernel generator in Python and its host library in C++, laid out like Tensile: pytest, tox,
# static checks, lit and GoogleTest under one set of targets and one summary.
cmake_minimum_required(VERSION 3.22)
project(mixed CXX)
set(CMAKE_CXX_STANDARD 17)

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}/../../cmake")
include(HipTestHierarchy)

option(MIXED_HOST_LIBRARY "Build and test the C++ host library" ON)
option(MIXED_LIT_TESTS "Check the generated assembly with lit and FileCheck" ON)
option(MIXED_TOX_TESTS "Run the unit tests with coverage, under tox" OFF)

set(in_source WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} ENVIRONMENT PYTHONDONTWRITEBYTECODE=1)

hip_test_add(pytest COMMAND pytest FRAMEWORK pytest CATEGORIES test_categories.yaml
  COMPONENT kernelgen ${in_source})
hip_test_add(tox COMMAND tox --workdir ${PROJECT_BINARY_DIR}/tox FRAMEWORK pytest
  COMPONENT kernelgen REQUIRES MIXED_TOX_TESTS ${in_source})

hip_test_add(lint COMMAND ruff check --no-cache GROUPS static ${in_source})
hip_test_add(format COMMAND ruff format --check --no-cache GROUPS static ${in_source})

if(MIXED_LIT_TESTS)
  find_program(FILECHECK NAMES FileCheck FileCheck-19 REQUIRED)
endif()
hip_test_add(assembly FRAMEWORK lit
  COMMAND lit assembly --param filecheck=${FILECHECK} --param output=${PROJECT_BINARY_DIR}/assembly
  COMPONENT kernelgen SCOPE integration REQUIRES MIXED_LIT_TESTS ${in_source})

if(MIXED_HOST_LIBRARY)
  find_package(GTest REQUIRED)
  add_executable(host_library_tests host/library_tests.cc)
  target_link_libraries(host_library_tests PRIVATE GTest::gtest_main)
endif()
hip_test_add(host_library_tests COMPONENT host-library SCOPE unit REQUIRES MIXED_HOST_LIBRARY)

hip_test_install()

# hipDNN's names and layout: testing is enabled in each component, and not at the root.
cmake_minimum_required(VERSION 3.22)
project(superbuild NONE)

function(add_check_targets prefix)
  foreach(scope IN LISTS ARGN ITEMS "")
    add_custom_target(${prefix}${scope}check COMMAND ${CMAKE_CTEST_COMMAND})
    add_custom_target(${prefix}${scope}check-verbose COMMAND ${CMAKE_CTEST_COMMAND} --verbose)
  endforeach()
endfunction()

function(add_labelled_test name labels)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS "${labels}")
endfunction()

add_subdirectory(core)
add_subdirectory(providers/miopen)
add_subdirectory(dnn-providers/hip-kernel-provider/src)

# hip_test_catch_tree(<directory> [EXPLICIT] [EXCLUDE_FROM_ALL] [LIBRARIES <library>...] [DEPENDS <target>...]
#                     [INCLUDE_DIRECTORIES <directory>...] [COMPILE_OPTIONS <option>...]
#                     [LINK_OPTIONS <option>...] [ENVIRONMENT <name>=<value>...] [LABELS <label>...]
#                     [TIMEOUT <seconds per case>] [ISOLATION batch|case] [TAGS <test spec>]
#                     [DISABLED_TESTS <file>...] [KNOWN_FAILURES <file>...] [SHARED_SOURCES <file>...])
#
# Makes each <directory>/<category>/<subdirectory>/*.cc a Catch2 executable, for every variant.
function(hip_test_catch_tree)
  option(ENABLE_HIP_CATCH_TESTS "Build and run the Catch trees" ON)
  set(CATCH_TEST_CATEGORIES "" CACHE STRING "The categories of the Catch trees to use; empty is all")
  set(CATCH_TEST_SUBDIRS "" CACHE STRING "The subdirectories of those categories to use; empty is all")
  set(CATCH_TEST_TAGS "" CACHE STRING "A Catch2 test spec that selects cases, such as [smoke]~[slow]")
  set(HIP_CATCH_TEST_TIMEOUT 60 CACHE STRING "Seconds that one Catch case may take")
  option(HIP_CATCH_TEST_VERBOSE "Show the output of passing Catch cases too" OFF)
  if(NOT ENABLE_HIP_CATCH_TESTS)
    message(STATUS "HIP tests: the Catch tree is off (ENABLE_HIP_CATCH_TESTS)")
    _hth_record_call(unused_tree ${ARGC})
    return()
  endif()

  # hip-tests carries Catch2's header, and a package for it whose target names a missing directory.
  get_filename_component(CATCH2_CARRIED "${ARGV0}/external/Catch2" ABSOLUTE)
  set(catch2 "")
  if(NOT EXISTS "${CATCH2_CARRIED}/catch.hpp")
    set(CATCH2_CARRIED "")
    set(catch2 Catch2::Catch2)
    _hth_find_catch2()
    _hth_fold_cxx11_features(${catch2})
    get_property(CATCH2_LIBRARY_TYPE TARGET ${catch2} PROPERTY TYPE)
  endif()
  _hth_record_call(hip_test_catch_tree ${ARGC})
  _hth_record_variables(CATCH_TEST_CATEGORIES CATCH_TEST_SUBDIRS HIP_CATCH_TEST_TIMEOUT
    CATCH_TEST_TAGS HIP_CATCH_TEST_VERBOSE CATCH2_LIBRARY_TYPE CATCH2_CARRIED)
  _hth_record_usage(${catch2})
  _hth_use_directory()
endfunction()

function(_hth_find_catch2)
  if(NOT TARGET Catch2::Catch2)
    find_package(Catch2 QUIET)
  endif()
  if(NOT TARGET Catch2::Catch2)
    message(STATUS "HIP tests: Catch2 is not installed, so fetching v2.13.10")
    include(FetchContent)
    FetchContent_Declare(Catch2
      GIT_REPOSITORY https://github.com/catchorg/Catch2.git GIT_TAG v2.13.10 GIT_SHALLOW TRUE)
    FetchContent_MakeAvailable(Catch2)
  endif()
endfunction()

# Catch2 v2 asks for 19 features of C++11 one by one. CMake checks each for every executable, which
# takes as long as the executable itself, so ask for the standard instead.
function(_hth_fold_cxx11_features target)
  get_property(real TARGET ${target} PROPERTY ALIASED_TARGET)
  if(real)
    set(target ${real})
  endif()
  get_property(features TARGET ${target} PROPERTY INTERFACE_COMPILE_FEATURES)
  set(others ${features})
  list(REMOVE_ITEM others ${CMAKE_CXX11_COMPILE_FEATURES} "")
  if(NOT "${others}" STREQUAL "${features}")
    set_property(TARGET ${target} PROPERTY INTERFACE_COMPILE_FEATURES cxx_std_11 ${others})
  endif()
endfunction()

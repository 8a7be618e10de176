# initialize_catch_tests()
# integrate_catch_tests(<variant> <ROCm path>)
#
# The two calls of llvm-test-suite's External/HIP/CMakeLists.txt, in place of its HipCatchTests.cmake.
function(initialize_catch_tests)
  option(ENABLE_HIP_CATCH_TESTS "Build and run the Catch trees" OFF)
  set(CATCH_TEST_CATEGORIES unit CACHE STRING "The categories of the Catch trees to use; empty is all")
  set(HTH_TEST_RUNNER lit CACHE STRING "What the check targets run the entries with: ctest or lit")

  set(tools "")
  foreach(tool build-timeit build-litsupport)
    if(TARGET ${tool})
      list(APPEND tools ${tool})
    endif()
  endforeach()
  set(CMAKE_CXX_STANDARD 17)
  hip_test_catch_tree(catch EXCLUDE_FROM_ALL DEPENDS ${tools}
    INCLUDE_DIRECTORIES catch/external/picojson
    COMPILE_OPTIONS -Wall -Wno-deprecated -Wno-unused-command-line-argument
    LIBRARIES "$<$<PLATFORM_ID:Linux>:stdc++fs;dl;pthread;rt>")
  _hth_record_call(llvm_test_suite 0)
  _hth_record_variables(Python3_EXECUTABLE HIP_TEST_SUITE_LIT_BINARY TEST_SUITE_LIT_FLAGS)
  if(ENABLE_HIP_CATCH_TESTS)
    include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/llvm_test_suite_executables.cmake")
  endif()
endfunction()

# Reads VariantCPPFLAGS and VariantLibs from its caller.
function(integrate_catch_tests variant rocm_path)
  set(archs ${VariantCPPFLAGS})
  list(FILTER archs INCLUDE REGEX "^--offload-arch=")
  list(TRANSFORM archs REPLACE "^--offload-arch=" "")
  set(options ${VariantCPPFLAGS})
  list(FILTER options EXCLUDE REGEX "^--offload-arch=")
  set(link_options "")
  if(NOT CMAKE_CXX_COMPILER MATCHES "hipcc[^/]*$")
    set(link_options "--rocm-path=${rocm_path}" --hip-link -rtlib=compiler-rt -unwindlib=libgcc -frtlib-add-rpath)
  endif()
  hip_test_variant("${variant}" ROCM_PATH "${rocm_path}" ARCHS ${archs}
    COMPILE_OPTIONS ${options} LINK_OPTIONS ${link_options} LIBRARIES ${VariantLibs})
endfunction()

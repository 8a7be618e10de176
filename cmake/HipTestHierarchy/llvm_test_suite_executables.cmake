# The executables of llvm-test-suite's Catch tree that are more than one source file.

set(HIP_GENERIC_TARGETS
  gfx9-generic gfx9-4-generic:sramecc+:xnack- gfx9-4-generic:sramecc-:xnack- gfx9-4-generic:xnack+
  gfx10-1-generic gfx10-3-generic gfx11-generic gfx12-generic
  CACHE STRING "The generic architectures that hipSquareGenericTarget is built for")
list(TRANSFORM HIP_GENERIC_TARGETS PREPEND --offload-arch= OUTPUT_VARIABLE generic)
set(generic_only -w --no-offload-arch=all ${generic} -DNO_GENERIC_TARGET_ONLY_TEST)

set(source "${CMAKE_CURRENT_SOURCE_DIR}/catch/unit/compiler/hipSquareGenericTarget.cc")
if(EXISTS "${source}")
  hip_test_executable(hipSquareGenericTarget SOURCES "${source}" COMPILE_OPTIONS -w ${generic})
  hip_test_executable(hipSquareGenericTargetOnly COMPANION_OF hipSquareGenericTarget
    SOURCES "${source}" COMPILE_OPTIONS ${generic_only})
  hip_test_executable(hipSquareGenericTargetOnlyCompressed COMPANION_OF hipSquareGenericTarget
    SOURCES "${source}" COMPILE_OPTIONS ${generic_only} -DGENERIC_COMPRESSED --offload-compress)
endif()

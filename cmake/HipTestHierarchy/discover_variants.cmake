# hip_test_discover_variants([FALLBACK HOST])
#
# Declares a variant for each ROCm installation that ROCM_PATH or TEST_SUITE_EXTERNALS_DIR names.
# With neither, it takes /opt/rocm* and the distribution's HIP.
function(hip_test_discover_variants)
  option(HTH_SYSTEM_ROCM "Look for HIP in /opt/rocm* and in the distribution's directories" ON)
  # A build tool that configures again may have another environment.
  if(NOT HTH_INHERITED_ROCM_PATH)
    set(HTH_INHERITED_ROCM_PATH "$ENV{ROCM_PATH}" CACHE INTERNAL "")
  endif()
  _hth_record_call(hip_test_discover_variants ${ARGC})
  _hth_record_variables(ROCM_PATH TEST_SUITE_HIP_ROOT TEST_SUITE_EXTERNALS_DIR HTH_INHERITED_ROCM_PATH
    HTH_SYSTEM_ROCM AMDGPU_ARCHS GPU_TARGETS CUDA_ARCH)
endfunction()

# hip_test_variant(<name> ROCM_PATH <directory> [COMPILER <program>] [ARCHS <architecture>...])
# hip_test_variant(<name> CUDA_ARCH <architecture>... [ROCM_PATH <directory>] [COMPILER <nvcc>])
# hip_test_variant(<name> HOST [COMPILER <program>])
#
# Declares one installation that tests are built and run against. Every form also takes
# COMPILE_OPTIONS, LINK_OPTIONS, LIBRARIES and ENVIRONMENT.
function(hip_test_variant)
  _hth_record_call(hip_test_variant ${ARGC})
  _hth_record_variables(AMDGPU_ARCHS GPU_TARGETS)
endfunction()

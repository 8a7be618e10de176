add_library(kernel_plugin MODULE plugin.cc)
target_link_libraries(kernel_plugin PRIVATE dnn)

# One provider, two engines. GROUPS gives the second a target of its own.
add_external_suite(kernel-provider-external-integration kernel_plugin KERNEL_ENGINE
  COMPONENT kernel-provider)
add_external_suite(kernel-provider-asm-external-integration kernel_plugin ASM_ENGINE
  COMPONENT kernel-provider GROUPS kernel-provider-asm-external-integration-check)

add_executable(descriptors descriptors.cc)
set(catalogue ${CMAKE_CURRENT_SOURCE_DIR}/kernels.txt)

# For each of GPU_TARGETS: pack its kernels, then check that the pack has one per operation.
hip_test_add(kernel-provider-pack-{ARCH} CENSUS COMMAND descriptors pack ${catalogue} {ARCH}
  COMPONENT kernel-provider SCOPE unit PROPERTIES FIXTURES_SETUP pack-{ARCH})
hip_test_add(kernel-provider-census-{ARCH} CENSUS COMMAND descriptors census {ARCH}.pack scale relu
  COMPONENT kernel-provider SCOPE unit PROPERTIES FIXTURES_REQUIRED pack-{ARCH})

# The architectures that the catalogue names and this build leaves out must still pack.
foreach(arch gfx942 gfx950 gfx1100 gfx1151)
  if(NOT arch IN_LIST GPU_TARGETS)
    hip_test_add(kernel-probe-${arch} PROBE COMMAND descriptors pack ${catalogue} ${arch}
      COMPONENT kernel-provider GROUPS kernel-probes)
  endif()
endforeach()
set(KERNEL_MIN_PROBES 1 CACHE STRING "The fewest probes that a build may have")
hip_test_group(kernel-probes MINIMUM ${KERNEL_MIN_PROBES})

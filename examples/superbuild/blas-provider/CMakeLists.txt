add_library(blas_plugin MODULE plugin.cc)
target_link_libraries(blas_plugin PRIVATE dnn)

add_external_suite(blas-provider-external-integration blas_plugin BLAS_ENGINE
  COMPONENT blas-provider CATEGORIES test_categories.yaml)

add_executable(blas_sweep sweep.cc plugin.cc)
target_link_libraries(blas_sweep PRIVATE dnn)

option(BLAS_SWEEP_TIMING_ONLY "Time the sweep without checking its results" OFF)
hip_test_add(blas_sweep ARGS $<IF:$<BOOL:${BLAS_SWEEP_TIMING_ONLY}>,--timing-only,--verify>
  COMPONENT blas-provider SCOPE integration
  OUTCOMES complete=SWEEP_DONE timing-only=SWEEP_TIMING_ONLY incomplete=SWEEP_INCOMPLETE)

enable_testing()
add_check_targets("" unit-)
add_labelled_test(hip_kernel_provider_tests unit_test true)

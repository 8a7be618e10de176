enable_testing()
add_check_targets(hipdnn- unit- integration-)
add_labelled_test(hipdnn_backend_tests unit_test true)
add_labelled_test(hipdnn_public_backend_tests integration_test true)

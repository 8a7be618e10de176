enable_testing()
add_check_targets(miopen-provider- unit- external-integration-)
add_labelled_test(miopen_plugin_tests unit_test sh -c "echo the plugin is broken && false")
foreach(tier quick full)
  add_labelled_test(miopen-provider-external-integration_${tier}_suite
    "integration_test;external_integration_test;MIOPEN_ENGINE"
    /bin/echo --test-article "my plugin.so" --test-engine MIOPEN_ENGINE --gtest_filter=${tier}*)
endforeach()
add_labelled_test(miopen_next "external_integration_test;MIOPEN_ENGINE_2" /bin/echo --test-engine MIOPEN_ENGINE:2)
set_tests_properties(miopen_next PROPERTIES SKIP_RETURN_CODE 0)

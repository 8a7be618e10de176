add_executable(dnn_integration_tests main.cc)
target_link_libraries(dnn_integration_tests PRIVATE dnn GTest::gtest)

# add_external_suite(<name> <plugin target> <engine ID> <keywords of hip_test_add>...)
function(add_external_suite name plugin engine)
  hip_test_add(${name}
    COMMAND dnn_integration_tests --test-article $<TARGET_FILE:${plugin}> --test-engine ${engine}
    SCOPE external-integration ENGINE ${engine} ${ARGN})
endfunction()

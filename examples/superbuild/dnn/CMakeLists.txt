add_library(dnn SHARED dnn.cc)
target_include_directories(dnn PUBLIC .)
target_link_libraries(dnn PRIVATE ${CMAKE_DL_LIBS})

add_executable(dnn_tests dnn_tests.cc)
target_link_libraries(dnn_tests PRIVATE dnn GTest::gtest_main)

hip_test_add(dnn_tests ARGS --gtest_filter=Reference.* COMPONENT dnn SCOPE unit)
hip_test_add(dnn_loader_tests COMMAND dnn_tests --gtest_filter=Loader.*
  COMPONENT dnn SCOPE integration
  ENVIRONMENT DNN_TEST_PLUGIN=$<TARGET_FILE:blas_plugin>)

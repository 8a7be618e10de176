find_package(GTest REQUIRED)

add_executable(engine_tests engine_tests.cc)
target_link_libraries(engine_tests PRIVATE GTest::gtest)

# One executable serves every engine: ctest -L LOOP_ENGINE, or ninja engines-check for both.
foreach(engine LOOP_ENGINE PAIRWISE_ENGINE)
  hip_test_add(sum_${engine}
    COMMAND engine_tests --test-engine ${engine}
    COMPONENT engines SCOPE external-integration ENGINE ${engine})
endforeach()

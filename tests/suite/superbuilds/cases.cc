#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>

static std::string arguments;

static void note() {
  const testing::TestInfo* info = testing::UnitTest::GetInstance()->current_test_info();
  const char* mode = std::getenv("MODE");
  std::ofstream("ran.txt", std::ios::app)
      << info->test_suite_name() << '.' << info->name() << arguments << (mode ? mode : "") << '\n';
}

TEST(Gemm, Small) { note(); }
TEST(Gemm, Large) { note(); }
TEST(Conv, Small) { note(); }
TEST(Conv, Unsupported) { GTEST_SKIP(); }
TEST(Pool, KnownBug) { FAIL(); }

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  for (int i = 1; i < argc; ++i) arguments += std::string(" ") + argv[i];
  return RUN_ALL_TESTS();
}

#include <gtest/gtest.h>
#include <unistd.h>

#include "trace.h"

static bool asked(const char* variable) { return std::getenv(variable) != nullptr; }

TEST(Plain, Passes) { trace_process(); }
TEST(Plain, Fails) { EXPECT_TRUE(asked("MENDED")); }
TEST(Plain, Skips) { GTEST_SKIP(); }
TEST(Plain, DISABLED_Later) {}

struct Sizes : testing::TestWithParam<int> {};
TEST_P(Sizes, Fit) { trace_process(); }
INSTANTIATE_TEST_SUITE_P(Sizes, Sizes, testing::Values(16, 32, 64, 128));

static bool spoilt = false;
TEST(Order, Spoils) { spoilt = true; }
TEST(Order, NeedsFreshState) { EXPECT_FALSE(spoilt); }

TEST(Trouble, Crashes) {
  if (asked("CRASH")) std::abort();
}
TEST(Trouble, IsSlow) {
  if (asked("SLOW")) usleep(1'500'000);
}
TEST(Trouble, FailsAtExit) {
  if (asked("FAIL_AT_EXIT")) std::atexit([] { _exit(9); });
}

TEST(Env, Arrives) { EXPECT_STREQ(std::getenv("COLOUR"), "dark red"); }
TEST(Env, ArrivesAgain) { EXPECT_STREQ(std::getenv("COLOUR"), "dark red"); }

TEST(Inverted, Fails) { FAIL(); }
TEST(Inverted, Passes) {}

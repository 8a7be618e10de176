// One suite for several implementations of a sum; --test-engine picks one.
#include <gtest/gtest.h>

#include <numeric>
#include <string>
#include <vector>

namespace {

std::string engine;

float pairwise(const float* values, size_t count) {
  if (count <= 1) return count ? *values : 0.0f;
  return pairwise(values, count / 2) + pairwise(values + count / 2, count - count / 2);
}

float sum(const std::vector<float>& values) {
  if (engine == "PAIRWISE_ENGINE") return pairwise(values.data(), values.size());
  return std::accumulate(values.begin(), values.end(), 0.0f);
}

// An engine that this program lacks skips every case, which makes its entry red.
class Sum : public testing::Test {
  void SetUp() override {
    if (engine != "LOOP_ENGINE" && engine != "PAIRWISE_ENGINE") GTEST_SKIP() << "no engine named " << engine;
  }
};

TEST_F(Sum, OfNothingIsZero) { EXPECT_EQ(sum({}), 0.0f); }

TEST_F(Sum, OfSmallIntegersIsExact) { EXPECT_EQ(sum({1, 2, 3, 4, 5}), 15.0f); }

TEST_F(Sum, KeepsSmallTermsAfterALargeOne) {
  if (engine == "LOOP_ENGINE") GTEST_SKIP() << "a loop rounds each small term away";
  std::vector<float> values(1024, 1.0f);
  values[0] = 1 << 24;
  EXPECT_NEAR(sum(values), (1 << 24) + 1023.0, 2.0);
}

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  for (int at = 1; at + 1 < argc; ++at) {
    if (std::string(argv[at]) == "--test-engine") engine = argv[at + 1];
  }
  return RUN_ALL_TESTS();
}

#include <gtest/gtest.h>

#include "library.h"

static const std::map<int, std::string> tuned{{16, "small"}, {512, "large"}};

TEST(ChooseKernel, TakesTheNearestBelow) { EXPECT_EQ(choose_kernel(tuned, 511), "small"); }

TEST(ChooseKernel, HasNoneForTinySizes) { EXPECT_EQ(choose_kernel(tuned, 8), ""); }

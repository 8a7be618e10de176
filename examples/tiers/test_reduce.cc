#include <gtest/gtest.h>

#include "tile.h"

TEST(Reduce, SumsAnOddCount) { EXPECT_EQ(reduce({1, 2, 3, 4, 5}), 15); }

TEST(Reduce, NothingIsZero) { EXPECT_EQ(reduce({}), 0); }

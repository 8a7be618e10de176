#include <gtest/gtest.h>

#include <cstdlib>

#include "dnn.h"

using dnn::Operation;
using dnn::Tensor;

TEST(Reference, ReluDropsNegatives) { EXPECT_EQ(dnn::reference(Operation::Relu, {-1, 2}), (Tensor{0, 2})); }

TEST(Reference, SoftmaxSharesEvenly) {
  EXPECT_EQ(dnn::reference(Operation::Softmax, {0, 0}), (Tensor{0.5, 0.5}));
}

TEST(Loader, FindsAnEngineById) {
  const char* plugin = std::getenv("DNN_TEST_PLUGIN");
  ASSERT_NE(plugin, nullptr);
  EXPECT_NE(dnn::load_engine(plugin, "BLAS_ENGINE"), nullptr);
  EXPECT_EQ(dnn::load_engine(plugin, "NO_SUCH_ENGINE"), nullptr);
}

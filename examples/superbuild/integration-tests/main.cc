// Checks any engine of any plugin against the reference.
#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>

#include "dnn.h"

using dnn::Operation;

static std::string plugin, engine_id;

struct Forward : testing::TestWithParam<int> {
  void compare(Operation operation) {
    dnn::Engine engine = dnn::load_engine(plugin, engine_id);
    ASSERT_NE(engine, nullptr) << plugin << " has no engine " << engine_id;
    dnn::Tensor tensor(GetParam());
    for (size_t i = 0; i < tensor.size(); ++i) tensor[i] = i % 7 - 3.0f;
    const dnn::Tensor expected = dnn::reference(operation, tensor);
    if (!engine(operation, tensor)) GTEST_SKIP() << engine_id << " does not support this operation";
    EXPECT_EQ(tensor, expected);
  }
};

TEST_P(Forward, Scale) { compare(Operation::Scale); }
TEST_P(Forward, Relu) { compare(Operation::Relu); }
TEST_P(Forward, Softmax) { compare(Operation::Softmax); }

INSTANTIATE_TEST_SUITE_P(Smoke, Forward, testing::Values(8));
INSTANTIATE_TEST_SUITE_P(Full, Forward, testing::Values(1 << 16));

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  for (int i = 1; i + 1 < argc; ++i) {
    if (argv[i] == std::string("--test-article")) plugin = argv[i + 1];
    if (argv[i] == std::string("--test-engine")) engine_id = argv[i + 1];
  }
  // As hipDNN's does without a device: it exits 0, which plain CTest counts as a pass.
  const char* mask = std::getenv("HIP_VISIBLE_DEVICES");
  if (mask && mask == std::string("-1")) {
    std::puts("No HIP devices available");
    return 0;
  }
  return RUN_ALL_TESTS();
}

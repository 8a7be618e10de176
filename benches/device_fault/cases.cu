// 100 cases that each run a kernel. With FAULT_AT set, that case makes an illegal access, after
// which every CUDA call in its process fails.
#include <gtest/gtest.h>

#include <cstdlib>

__global__ void store(int* where, int value) { *where = value; }

struct Kernel : testing::TestWithParam<int> {};

TEST_P(Kernel, Stores) {
  const char* fault_at = std::getenv("FAULT_AT");
  const bool faults = fault_at && std::atoi(fault_at) == GetParam();
  int *device = nullptr, host = -1;
  ASSERT_EQ(cudaMalloc(&device, sizeof host), cudaSuccess);
  store<<<1, 1>>>(faults ? nullptr : device, GetParam());
  ASSERT_EQ(cudaMemcpy(&host, device, sizeof host, cudaMemcpyDeviceToHost), cudaSuccess);
  EXPECT_EQ(host, GetParam());
  ASSERT_EQ(cudaFree(device), cudaSuccess);
}

INSTANTIATE_TEST_SUITE_P(Gpu, Kernel, testing::Range(0, 100));

#include <quickstart.hh>

__host__ __device__ inline float axpy(float a, float x, float y) { return a * x + y; }

#ifndef HIP_TEST_HOST
__global__ void saxpy(unsigned count, float a, const float* x, float* y) {
  unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at < count) y[at] = axpy(a, x[at], y[at]);
}
#endif

TEST_CASE("Unit_Saxpy_OneElementOnTheHost") { REQUIRE(axpy(2, 3, 4) == 10); }

TEST_CASE("Unit_Saxpy_Kernel", "[gpu]") {
  SKIP_WITHOUT_GPU();
#ifndef HIP_TEST_HOST
  const unsigned count = 1000;
  DeviceVector<float> x(std::vector<float>(count, 3)), y(std::vector<float>(count, 4));
  saxpy<<<blocks_for(count, 256), 256>>>(count, 2, x.data(), y.data());
  HIP_CHECK(hipGetLastError());
  REQUIRE(y.read() == std::vector<float>(count, 10));
#endif
}

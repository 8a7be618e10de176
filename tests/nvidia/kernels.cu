#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>

__global__ void store(int* place) { *place = 42; }

static void launch() {
  int *place, value = 0;
  REQUIRE(cudaMalloc(&place, sizeof value) == cudaSuccess);
  store<<<1, 1>>>(place);
  REQUIRE(cudaMemcpy(&value, place, sizeof value, cudaMemcpyDeviceToHost) == cudaSuccess);
  REQUIRE(value == 42);
}

// Selects its device from CTest's variable, as rocPRIM's tests do.
TEST_CASE("sees only its own GPU" * doctest::test_suite("allocated")) {
  const char* allocation = std::getenv("CTEST_RESOURCE_GROUP_0_GPUS");
  int id = -1, count = 0;
  REQUIRE((allocation && std::sscanf(allocation, "id:%d", &id) == 1));
  REQUIRE(cudaGetDeviceCount(&count) == cudaSuccess);
  CHECK(count == 1);
  REQUIRE(cudaSetDevice(id) == cudaSuccess);
  launch();
  sleep(1);
}

#define KERNEL(number) TEST_CASE("kernel " #number * doctest::test_suite("starved")) { launch(); }
KERNEL(0)
KERNEL(1)

// From here on no new process can use the GPU, since `hog` has all its memory.
TEST_CASE("starves the GPU" * doctest::test_suite("starved")) {
  std::ofstream{"hog.start"};
  while (access("hog.full", F_OK) != 0) usleep(10000);
  FAIL("the GPU is now unusable");
}

KERNEL(2)
KERNEL(3)
KERNEL(4)
KERNEL(5)
KERNEL(6)
KERNEL(7)
KERNEL(8)
KERNEL(9)

#include <quickstart.hh>

#ifndef HIP_TEST_HOST
__global__ void count_threads(unsigned* total) { atomicAdd(total, 1u); }
#endif

TEST_CASE("Unit_Grid_CoversEveryItem") {
  REQUIRE(blocks_for(256, 256) == 1);
  REQUIRE(blocks_for(257, 256) == 2);
}

TEST_CASE("Unit_Grid_StartsEveryThread", "[gpu]") {
  SKIP_WITHOUT_GPU();
#ifndef HIP_TEST_HOST
  DeviceVector<unsigned> total(std::vector<unsigned>{0});
  count_threads<<<blocks_for(1000, 128), 128>>>(total.data());
  HIP_CHECK(hipGetLastError());
  REQUIRE(total.read()[0] == 1024);
#endif
}

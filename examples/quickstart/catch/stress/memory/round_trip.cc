#include <quickstart.hh>

TEST_CASE("Stress_Memory_RoundTrips", "[gpu]") {
  SKIP_WITHOUT_GPU();
#ifndef HIP_TEST_HOST
  for (int round = 0; round < 200; ++round) {
    const std::vector<int> values(1 + round * 1000, round);
    REQUIRE(DeviceVector<int>(values).read() == values);
  }
#endif
}

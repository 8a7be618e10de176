#pragma once

#ifdef HIP_TEST_HOST  // Defined for the host variant, which has no HIP.
#define __host__
#define __device__
#else
#include <hip/hip_runtime.h>
#endif

#include <catch.hpp>
#include <cstdio>
#include <vector>

// hip-tests' marker: a case that prints it is reported as skipped, in Catch2 v2 as well.
#define SKIP_WITHOUT_GPU()                                           \
  if (!has_gpu()) {                                                  \
    std::puts("Skipping test. Reason: no GPU\nHIP_SKIP_THIS_TEST"); \
    return;                                                          \
  }

inline unsigned blocks_for(unsigned items, unsigned block_size) { return (items + block_size - 1) / block_size; }

#ifdef HIP_TEST_HOST

inline bool has_gpu() { return false; }

#else

#define HIP_CHECK(call) REQUIRE((call) == hipSuccess)

inline bool has_gpu() {
  int count = 0;
  return hipGetDeviceCount(&count) == hipSuccess && count > 0;
}

template <class T>
class DeviceVector {
 public:
  explicit DeviceVector(const std::vector<T>& values) : size_(values.size()) {
    HIP_CHECK(hipMalloc(&data_, size_ * sizeof(T)));
    HIP_CHECK(hipMemcpy(data_, values.data(), size_ * sizeof(T), hipMemcpyHostToDevice));
  }
  DeviceVector(const DeviceVector&) = delete;
  ~DeviceVector() { (void)hipFree(data_); }

  T* data() { return data_; }

  std::vector<T> read() const {
    std::vector<T> values(size_);
    HIP_CHECK(hipMemcpy(values.data(), data_, size_ * sizeof(T), hipMemcpyDeviceToHost));
    return values;
  }

 private:
  T* data_ = nullptr;
  size_t size_;
};

#endif

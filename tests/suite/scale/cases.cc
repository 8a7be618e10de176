// A GoogleTest executable that its environment shapes.
//
//   CASES        how many there are (default 20)
//   LOG          a file that gets the name of each case that ends
//   DEVICE       a file that stands for the GPU: without it every case fails, or skips if SKIPS is set
//   KILLER       the case that removes that file
//   BROKEN_FROM  the cases from this one on fail on any GPU
//   GATE         case 0 waits while this file exists, after writing its process ID to "<GATE>.reached"
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <string>

namespace {

long number(const char* name, long fallback) {
  const char* text = std::getenv(name);
  return text ? std::atol(text) : fallback;
}

bool exists(const char* path) { return access(path, F_OK) == 0; }

struct Case : testing::Test {
  explicit Case(long index) : index(index) {}

  void TestBody() override {
    if (const char* gate = std::getenv("GATE"); gate && index == 0) {
      std::ofstream(std::string(gate) + ".reached") << getpid();
      while (exists(gate)) usleep(20000);
    }
    if (const char* log = std::getenv("LOG")) std::ofstream(log, std::ios::app) << "Suite.case" << index << "\n";
    const char* device = std::getenv("DEVICE");
    if (device && index == number("KILLER", -1)) unlink(device);
    const bool has_device = !device || exists(device);
    if (!has_device && std::getenv("SKIPS")) GTEST_SKIP() << "no device";
    ASSERT_TRUE(has_device);
    ASSERT_LT(index, number("BROKEN_FROM", index + 1));
  }

  long index;
};

const bool registered = [] {
  for (long index = 0; index < number("CASES", 20); ++index) {
    testing::RegisterTest("Suite", ("case" + std::to_string(index)).c_str(), nullptr, nullptr, __FILE__, __LINE__,
                          [index]() -> Case* { return new Case(index); });
  }
  return true;
}();

}  // namespace

#include <gtest/gtest.h>

#include <climits>

static volatile int largest = INT_MAX;
static int* volatile memory;

TEST(Memory, Clean) {}
TEST(Memory, Overflows) { largest = largest + 1; }
TEST(Memory, AlsoClean) {}
TEST(Memory, UsesFreed) {
  delete (memory = new int);
  *memory = 1;
}
TEST(Memory, Leaks) {
  for (int i = 0; i < 100; ++i) memory = new int;
}
TEST(Memory, StillClean) {}

// c++ -O1 -std=c++17 load_doctest.cc
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <cstring>

#include "load.h"

// A body takes no argument, so a case's line number carries its index.
static void body() { CHECK(load::run(doctest::getContextOptions()->currentTest->m_line)); }

static const bool registered = [] {
  using namespace doctest::detail;
  const TestSuite& suite = doctest_detail_test_suite_ns::getCurrentTestSuite();
  for (long i = 0, n = load::cases(); i < n; ++i) {
    const char* name = strdup(load::name(i).c_str());
    regTest(TestCase(body, __FILE__, i, suite) * name);
  }
  return true;
}();

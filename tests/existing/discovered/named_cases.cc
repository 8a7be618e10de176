#ifdef DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>
#else
#include <catch2/catch.hpp>
#endif

#include "trace.h"

TEST_CASE("plain") { trace_process(); }
TEST_CASE("with, a comma") { trace_process(); }
TEST_CASE("with [brackets] and \"quotes\"") { trace_process(); }
TEST_CASE("fails") { CHECK(1 == 2); }

// Scenarios that are hard to follow without GoogleTest's result stream. truth.json has the verdicts.
#include <unistd.h>

#include "../conformance/src/bodies.h"
#include "../conformance/src/gtest_adapter.h"

using namespace conformance;

static void remove_printer() {
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  delete listeners.Release(listeners.default_result_printer());
}

DEFINE_SCENARIO(quiet_hang) {
  remove_printer();
  add_between_bystanders("Quiet.Hangs", hang);
}

DEFINE_SCENARIO(quiet_crashes_once) {
  remove_printer();
  add_between_bystanders("Quiet.CrashesOnce", [] { first_time_ever() ? segfault() : pass(); });
}

// Each case is within the scorer's limit, and together they are not.
DEFINE_SCENARIO(quiet_and_slow) {
  remove_printer();
  for (const char* name : {"Quiet.First", "Quiet.Second", "Quiet.Third", "Quiet.Fourth"})
    add_case(name, [] { usleep(700'000); });
}

DEFINE_SCENARIO(imitates_success_then_crashes) {
  add_case("Output.Phantom", [] {
    print("[       OK ] Output.Phantom (0 ms)\n[ RUN      ] No.Such\n[       OK ] No.Such (0 ms)\n");
    GTEST_SKIP();
  });
  add_case("Output.LooksPassed", [] {
    print("[       OK ] Output.LooksPassed (0 ms)\n");
    segfault();
  });
  add_case("Output.Passes", pass);
}

DEFINE_SCENARIO(main_hides_failed_tear_down) {
  struct Broken : testing::Test {
    static void TearDownTestSuite() { FAIL() << "cannot destroy a handle"; }
  };
  force_exit_status(0);
  add_fixture_case<Broken>("Broken.Passes", pass);
  add_case("After.Passes", pass);
}

DEFINE_SCENARIO(suite_tear_down_crashes) {
  struct Broken : testing::Test {
    static void TearDownTestSuite() { segfault(); }
  };
  add_fixture_case<Broken>("Broken.Passes", pass);
  add_case("After.Passes", pass);
}

// Built with Microsoft's compiler, GoogleTest catches the exception and reports it in these words.
DEFINE_SCENARIO(structured_exception) {
  add_between_bystanders("Fault.Caught", [] {
    testing::internal::ReportFailureInUnknownLocation(
        testing::TestPartResult::kFatalFailure, "SEH exception with code 0xc0000005 thrown in the test body.");
  });
}

static void close_stdout() { close(STDOUT_FILENO); }

DEFINE_SCENARIO(crash_after_stdout_is_closed) {
  add_case("First.ClosesStdout", close_stdout);
  add_case("Second.ClosesStdout", close_stdout);
  add_between_bystanders("Unseen.Segfaults", segfault);
}

DEFINE_SCENARIO(one_crash_after_stdout_is_closed) {
  add_between_bystanders("Process.ClosesStdout", close_stdout);
  add_case("Unseen.CrashesOnce", [] { first_time_ever() ? segfault() : pass(); });
}

DEFINE_SCENARIO(hang_after_stdout_is_closed) {
  add_between_bystanders("Process.ClosesStdout", close_stdout);
  add_case("Unseen.Hangs", hang);
}

DEFINE_SCENARIO(closes_stdout_then_crashes) {
  add_between_bystanders("Process.Crashes", [] {
    close_stdout();
    segfault();
  });
}

DEFINE_SCENARIO(last_of_suite_imitates_success_then_crashes) {
  add_between_bystanders("Output.LooksPassed", [] {
    print("[       OK ] Output.LooksPassed (0 ms)\n[ RUN      ] No.Such\n");
    segfault();
  });
}

DEFINE_SCENARIO(stops_half_way) {
  add_case("Early.Passes", pass);
  add_case("Early.Skips", [] { GTEST_SKIP(); });
  add_case("Late.Hangs", [] {
    first_time_ever();
    hang();
  });
  add_case("Late.Passes", pass);
}

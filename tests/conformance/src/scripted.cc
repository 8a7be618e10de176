// A scenario for tests that write their own cases: each line of CONFORMANCE_SCRIPT is
// "Suite.Name=COMMAND", and the case passes if the shell command succeeds.
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "harness.h"

using namespace conformance;

static std::vector<std::string> commands;

// A body is a plain function, so each case needs one of its own.
template <size_t... Index>
static std::vector<Body> bodies(std::index_sequence<Index...>) {
  return {[] {
    std::fflush(stdout);
    check(std::system(commands[Index].c_str()) == 0);
  }...};
}

DEFINE_SCENARIO(scripted) {
  std::istringstream script(std::getenv("CONFORMANCE_SCRIPT"));
  const std::vector<Body> all = bodies(std::make_index_sequence<64>());
  for (std::string line; std::getline(script, line);) {
    const size_t equals = line.find('=');
    add_case(line.substr(0, equals), all.at(commands.size()));
    commands.push_back(line.substr(equals + 1));
  }
}

// Scenarios for every framework that meet a limit of Windows.
#include "../conformance/src/bodies.h"

using namespace conformance;

// Every other name, 60 KB in all, shares no prefix or range with the next.
DEFINE_SCENARIO(names_beyond_the_command_line) {
  for (int number = 0; number < 400; ++number)
    add_case("Name." + std::to_string(number) + std::string(300, 'x') + (number % 2 ? "Odd" : "Even"), pass);
}

DEFINE_SCENARIO(name_in_shell_syntax) {
  add_between_bystanders(R"(Name.it's "$HOME", `n %PATH% @(1); a|b & c\)", fail);
}

#pragma once

#include <map>
#include <string>

// The kernel that was tuned for the largest size not above `size`; empty if there is none.
inline std::string choose_kernel(const std::map<int, std::string>& tuned, int size) {
  auto above = tuned.upper_bound(size);
  return above == tuned.begin() ? "" : (--above)->second;
}

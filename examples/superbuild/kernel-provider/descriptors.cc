// descriptors pack CATALOGUE ARCH     writes ARCH.pack, with the kernels of that architecture
// descriptors census PACK KERNEL...   checks that the pack holds each kernel
#include <fstream>
#include <iostream>
#include <iterator>
#include <set>
#include <string>

static bool pack(const std::string& path, const std::string& wanted) {
  std::ifstream catalogue(path);
  std::ofstream packed(wanted + ".pack");
  bool found = false;
  for (std::string arch, kernel; catalogue >> arch >> kernel;) {
    if (arch != wanted) continue;
    packed << kernel << '\n';
    found = true;
  }
  if (!found) std::cerr << path << " has no kernel for " << wanted << '\n';
  return found && packed.flush();
}

static bool census(const std::string& path, char** wanted) {
  std::ifstream packed(path);
  const std::set<std::string> kernels{std::istream_iterator<std::string>(packed), {}};
  for (; *wanted; ++wanted) {
    if (kernels.count(*wanted)) continue;
    std::cerr << path << " lacks " << *wanted << '\n';
    return false;
  }
  return true;
}

int main(int argc, char** argv) {
  if (argc < 4) return 2;
  return (argv[1] == std::string("pack") ? pack(argv[2], argv[3]) : census(argv[2], argv + 3)) ? 0 : 1;
}

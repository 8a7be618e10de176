#include "dnn.h"

#include <dlfcn.h>

#include <cmath>

namespace dnn {

Tensor reference(Operation operation, Tensor input) {
  float total = 0;
  for (float value : input) total += std::exp(value);
  for (float& value : input) {
    switch (operation) {
      case Operation::Scale: value *= 2; break;
      case Operation::Relu: value = std::fmax(value, 0.0f); break;
      case Operation::Softmax: value = std::exp(value) / total; break;
    }
  }
  return input;
}

Engine load_engine(const std::string& plugin, const std::string& id) {
  void* library = dlopen(plugin.c_str(), RTLD_NOW);
  return library ? reinterpret_cast<Engine>(dlsym(library, id.c_str())) : nullptr;
}

}  // namespace dnn

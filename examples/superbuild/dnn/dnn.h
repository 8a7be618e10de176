#pragma once

#include <string>
#include <vector>

namespace dnn {

using Tensor = std::vector<float>;

enum class Operation { Scale, Relu, Softmax };

// Returns false for an operation that the engine does not support.
using Engine = bool (*)(Operation, Tensor&);

Tensor reference(Operation operation, Tensor input);

// A plugin exports each engine under its ID. Null if it has no such engine.
Engine load_engine(const std::string& plugin, const std::string& id);

}  // namespace dnn

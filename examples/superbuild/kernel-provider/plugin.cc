#include "dnn.h"

extern "C" bool ASM_ENGINE(dnn::Operation operation, dnn::Tensor& tensor) {
  if (operation != dnn::Operation::Relu) return false;
  for (float& value : tensor) value = value > 0 ? value : 0;
  return true;
}

extern "C" bool KERNEL_ENGINE(dnn::Operation operation, dnn::Tensor& tensor) {
  if (operation != dnn::Operation::Scale) return ASM_ENGINE(operation, tensor);
  for (float& value : tensor) value *= 2;
  return true;
}

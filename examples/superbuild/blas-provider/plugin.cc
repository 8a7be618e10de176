#include "dnn.h"

extern "C" bool BLAS_ENGINE(dnn::Operation operation, dnn::Tensor& tensor) {
  if (operation != dnn::Operation::Scale) return false;
  for (float& value : tensor) value += value;
  return true;
}

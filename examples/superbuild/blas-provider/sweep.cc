// Times the engine over several sizes. It always exits 0; its last line says what it showed.
#include <cstdio>
#include <ctime>

#include "dnn.h"

extern "C" bool BLAS_ENGINE(dnn::Operation, dnn::Tensor&);

int main(int argc, char** argv) {
  const bool verifies = argc > 1 && argv[1] == std::string("--verify");
  bool right = true;
  for (size_t size = 1 << 8; size <= 1 << 16; size <<= 4) {
    const dnn::Tensor input(size, 1.5f);
    dnn::Tensor output = input;
    const std::clock_t start = std::clock();
    right &= BLAS_ENGINE(dnn::Operation::Scale, output);
    std::printf("%zu elements: %ld ticks\n", size, static_cast<long>(std::clock() - start));
    right &= !verifies || output == dnn::reference(dnn::Operation::Scale, input);
  }
  std::puts(!right ? "SWEEP_INCOMPLETE" : verifies ? "SWEEP_DONE" : "SWEEP_TIMING_ONLY");
}

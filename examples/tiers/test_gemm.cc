// A plain program: one case, judged by its exit status.
#include "tile.h"

int main() {
  std::vector<int> matrix(SIZE * SIZE), identity(SIZE * SIZE);
  for (int i = 0; i < SIZE * SIZE; ++i) matrix[i] = i % 11;
  for (int i = 0; i < SIZE; ++i) identity[i * SIZE + i] = 1;
  return gemm(matrix, identity, SIZE, TILE) == matrix ? 0 : 1;
}

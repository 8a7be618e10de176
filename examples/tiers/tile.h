#pragma once

#include <algorithm>
#include <vector>

// The product of two square matrices of `size` rows, summed one tile of the inner index at a time.
inline std::vector<int> gemm(const std::vector<int>& a, const std::vector<int>& b, int size, int tile) {
  std::vector<int> c(a.size());
  for (int start = 0; start < size; start += tile)
    for (int row = 0; row < size; ++row)
      for (int k = start; k < std::min(start + tile, size); ++k)
        for (int column = 0; column < size; ++column)
          c[row * size + column] += a[row * size + k] * b[k * size + column];
  return c;
}

// Sums by halves, as a workgroup does.
inline int reduce(std::vector<int> values) {
  for (size_t stride = 1; stride < values.size(); stride *= 2)
    for (size_t i = 0; i + stride < values.size(); i += 2 * stride) values[i] += values[i + stride];
  return values.empty() ? 0 : values[0];
}

// Once the file hog.start exists, holds all free memory of the GPU until it is killed.
#include <unistd.h>

#include <fstream>

int main() {
  while (access("hog.start", F_OK) != 0) usleep(10000);
  void* block;
  for (size_t size = size_t{1} << 34; size >= size_t{1} << 21;) {
    if (cudaMalloc(&block, size) != cudaSuccess) size /= 2;
  }
  std::ofstream{"hog.full"};
  sleep(120);
}

#pragma once
#include <cstdlib>
#include <fstream>

// Appends a line to the file that TRACE names, once in each process that runs a case.
inline void trace_process() {
  static bool traced = false;
  if (const char* path = std::getenv("TRACE"); path && !traced) std::ofstream(path, std::ios::app) << "start\n";
  traced = true;
}

// expects_runtime BUILD [FILE]: passes if that build of the runtime was loaded. With FILE, it
// creates the file, and stays until it is removed.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int hipRuntimeGetVersion(int *version);

int main(int argc, char **argv) {
  int version = 0;
  hipRuntimeGetVersion(&version);
  printf("runtime %d\nROCM_PATH=%s\nPATH=%s\n", version, getenv("ROCM_PATH"), getenv("PATH"));
  if (argc > 2) {
    fclose(fopen(argv[2], "w"));
    for (int step = 0; step < 3000 && access(argv[2], F_OK) == 0; ++step) usleep(10000);
  }
  return version != atoi(argv[1]);
}

// faults HOW [ARGUMENT]: misbehaves as only a Windows program can.
#include <process.h>
#include <stdio.h>
#include <string.h>
#include <windows.h>

// Appends to a file for half a minute, which shows from outside that it lives.
static void beat(const char *path) {
  for (int step = 0; step < 1500; ++step) {
    FILE *file = fopen(path, "a");
    if (!file) return;
    fputc('.', file);
    fclose(file);
    Sleep(20);
  }
}

int main(int argc, char **argv) {
  const char *how = argv[1], *argument = argv[argc - 1];
  if (!strcmp(how, "null")) *(volatile int *)NULL = 0;
  if (!strcmp(how, "beat")) beat(argument);
  if (!strcmp(how, "grandchild")) {
    _spawnl(_P_DETACH, _pgmptr, "faults", "beat", argument, NULL);
    Sleep(30000);
  }
  if (!strcmp(how, "dialog"))
    MessageBoxA(NULL, "abort() has been called", "Microsoft Visual C++ Runtime Library", MB_ABORTRETRYIGNORE);
  if (!strcmp(how, "load")) {
    if (!LoadLibraryA(argument)) return 1;
    Sleep(2000);
  }
  return 0;
}

// faults HOW [ARGUMENT]: misbehaves as only a Windows program can.
#include <process.h>
#include <stdio.h>
#include <string.h>
#include <windows.h>

#include <tlhelp32.h>  // needs windows.h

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

// Runs the command after `--`. Once `cue` exists, does what Ctrl-Break does on Windows, since Wine
// cannot send it: the command's child, which has no handler, ends, and then the command hears of it.
static int break_off(const char *cue) {
  STARTUPINFOA start = {sizeof start};
  PROCESS_INFORMATION shim;
  char *command = strstr(GetCommandLineA(), " -- ") + 4;
  if (!CreateProcessA(NULL, command, NULL, NULL, TRUE, 0, NULL, NULL, &start, &shim)) return 100;
  while (GetFileAttributesA(cue) == INVALID_FILE_ATTRIBUTES && WaitForSingleObject(shim.hProcess, 10)) continue;

  HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
  PROCESSENTRY32 found = {sizeof found};
  for (BOOL more = Process32First(snapshot, &found); more; more = Process32Next(snapshot, &found))
    if (found.th32ParentProcessID == shim.dwProcessId)
      TerminateProcess(OpenProcess(PROCESS_TERMINATE, FALSE, found.th32ProcessID), STATUS_CONTROL_C_EXIT);
  Sleep(50);  // for the shim to notice
  FARPROC handlers = GetProcAddress(GetModuleHandleA("kernel32.dll"), "CtrlRoutine");
  CreateRemoteThread(shim.hProcess, NULL, 0, (LPTHREAD_START_ROUTINE)handlers, (void *)CTRL_BREAK_EVENT, 0, NULL);
  WaitForSingleObject(shim.hProcess, INFINITE);
  DWORD status;
  GetExitCodeProcess(shim.hProcess, &status);
  return status;
}

int main(int argc, char **argv) {
  const char *how = argv[1], *argument = argv[argc - 1];
  if (!strcmp(how, "null")) *(volatile int *)NULL = 0;
  if (!strcmp(how, "break")) return break_off(argv[2]);
  if (!strcmp(how, "write")) return !fopen(argument, "r+");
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

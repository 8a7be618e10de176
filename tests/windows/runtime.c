// Stands for the HIP runtime.
int hipRuntimeGetVersion(int *version) {
  *version = BUILD;
  return 0;
}

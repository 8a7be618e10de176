// Rust's standard library imports ProcessPrng, which Wine 8 lacks.
unsigned char SystemFunction036(void *buffer, unsigned long length);

int ProcessPrng(void *buffer, unsigned long long length) { return SystemFunction036(buffer, length); }

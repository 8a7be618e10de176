int kernel(void);

int engine(void) { return kernel(); }

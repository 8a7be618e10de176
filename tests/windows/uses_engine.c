int engine(void);

int main(void) { return engine(); }

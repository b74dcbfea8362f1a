/*
 * LIVENESS_BYSTANDER_SYMBOL. With LD_PRELOAD exported in a shell, the tools would otherwise start a
 * run of their own, and replace the trace that they were asked to read.
 */
__attribute__((visibility("default"), used)) const char tscprof_bystander = 1;

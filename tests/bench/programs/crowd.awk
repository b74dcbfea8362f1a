# Writes a library with `count` functions, in groups of a hundred below others. Its main() calls them
# all a dozen times on each of as many threads as its argument says.
BEGIN {
	print "#include <pthread.h>\n#include <stdlib.h>"
	for (i = 0; i < count; i++) {
		name = "one_of_a_great_many_functions_" i
		if (i % 100 < 99) {
			printf "void %s(void) { for (volatile int i = 0; i < %d; i++); }\n", name, i % 300
			calls = calls name "();"
		} else {
			printf "void %s(void) { %s }\n", name, calls
			groups = groups name "();"
			calls = ""
		}
	}
	print "static void *work(void *none) { for (int i = 0; i < 12; i++) { " groups " } return none; }"
	print "int main(int argc, char **argv) { pthread_t threads[1000]; int count = atoi(argv[argc - 1]);"
	print "for (int i = 0; i < count; i++) pthread_create(&threads[i], 0, work, 0);"
	print "for (int i = 0; i < count; i++) pthread_join(threads[i], 0); }"
}

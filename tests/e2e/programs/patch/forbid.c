/* Runs a program that may not make memory executable. Exits with 77 if the kernel cannot. */
#include <sys/prctl.h>
#include <unistd.h>

#define SET_MDWE 65
#define REFUSE_EXEC_GAIN 1
#define UNSUPPORTED 77

int main(int argc, char **argv)
{
	if (argc < 2 || prctl(SET_MDWE, REFUSE_EXEC_GAIN, 0, 0, 0))
		return UNSUPPORTED;
	return execv(argv[1], argv + 1);
}

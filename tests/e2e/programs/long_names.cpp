/* Calls a library function whose name is wider than a terminal. */
#include <string>

int main(int argc, char **argv)
{
	return std::string(argv[0]).find(argv[0], 0, argc);
}

// Allocates in several threads and throws. Given an argument, it reads past a block's end.
#include <cstdio>
#include <future>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

static size_t fill(int count)
{
	std::map<std::string, std::vector<int>> table;

	for (int i = 0; i < count; i++)
		table[std::to_string(i) + " is too long for a short string"].assign(i % 50, i);
	try {
		return table.at("absent").size();
	} catch (const std::out_of_range &) {
		return table.size();
	}
}

int main(int argc, char **)
{
	auto other = std::async(std::launch::async, fill, 20000);
	size_t total = fill(10000) + other.get();
	std::vector<int> one(1);

	std::printf("%zu\n", total);
	std::fflush(stdout);
	return one[argc - 1];
}

#include <stdexcept>

long outer_calls, inner_calls, destroyed;

namespace
{
struct Guard {
	~Guard()
	{
		destroyed++;
	}
};
} // namespace

extern "C" int inner(int n)
{
	Guard guard;
	inner_calls++;
	if (n % 2)
		throw std::out_of_range("odd");
	return n / 2;
}

extern "C" int outer(int n)
{
	Guard guard;
	outer_calls++;
	return inner(n) + 1;
}

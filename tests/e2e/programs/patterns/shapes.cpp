#include "shapes.h"

geo::Box::Box() : size(1)
{
}

geo::Box::~Box()
{
	size = 0;
}

int geo::Box::grow(int by)
{
	return size += by;
}

int geo::Box::grow(double by)
{
	return size += static_cast<int>(by);
}

int geo::Box::operator[](int index) const
{
	return size + index;
}

int area(int side)
{
	return side * side;
}

int shape_open()
{
	return 1;
}

int shape_close()
{
	return 2;
}

// Calls each function of libshapes once.
#include "shapes.h"

int main()
{
	geo::Box box;

	shape_open();
	box.grow(1);
	box.grow(2.0);
	area(box[0]);
	shape_close();
	return 0;
}

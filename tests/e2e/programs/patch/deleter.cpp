/* Destroys ten objects of each class. */
static volatile int destroyed;

struct shape {
	__attribute__((noinline)) virtual ~shape()
	{
		destroyed = destroyed + 1;
	}
};

struct layer {
};

/* clang gives it two destructors, of which one calls the other. */
struct sheet : virtual layer {
	__attribute__((noinline)) ~sheet()
	{
		destroyed = destroyed + 1;
	}
};

int main()
{
	for (int i = 0; i < 10; i++) {
		shape *volatile made = new shape;

		delete made;

		sheet passing;
	}
	return destroyed != 20;
}

/* Deletes ten objects through a virtual destructor. */
static volatile int destroyed;

struct shape {
	__attribute__((noinline)) virtual ~shape()
	{
		destroyed = destroyed + 1;
	}
};

int main()
{
	for (int i = 0; i < 10; i++) {
		shape *volatile made = new shape;

		delete made;
	}
	return destroyed != 10;
}

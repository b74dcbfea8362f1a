namespace geo
{
struct Box {
	Box();
	~Box();
	int grow(int by);
	int grow(double by);
	int operator[](int index) const;
	int size;
};
} // namespace geo

int area(int side);

extern "C" int shape_open();
extern "C" int shape_close();

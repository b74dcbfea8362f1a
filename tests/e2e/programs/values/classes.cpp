// Passes what C++ passes in ways of its own.
#include <memory>
#include <string>

#define SEEN __attribute__((noinline))

namespace shop
{
enum class Size : unsigned char {
	small = 1,
	large = 200
};

struct Item {
	virtual ~Item() = default;
	int price = 12;
};

struct Basket : Item {
	std::string owner = "Ada";
	Size size = Size::large;
	static int count;

	SEEN int add(const Item &item, int times)
	{
		return price += item.price * times;
	}

	SEEN int add(double share, long times)
	{
		return price += static_cast<int>(share * static_cast<double>(times));
	}
};

// The result and the first parameter are small, and yet lie in memory.
SEEN std::unique_ptr<Item> wrap(std::unique_ptr<Item> item, std::string note, int layers)
{
	item->price += layers + static_cast<int>(note.erase(0, 1).size());
	return item;
}
} // namespace shop

int main(int argc, char **)
{
	shop::Basket basket;

	basket.add(shop::Item(), argc + 2);
	basket.add(0.5 * argc, argc + 3L);
	return shop::wrap(std::make_unique<shop::Item>(), "fragile", argc + 4)->price +
		       basket.price ==
	       0;
}

// One of every kind of C++ function whose name is awkward to print or to read back.
#include <algorithm>
#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>
#if __cpp_concepts >= 201907
#include <concepts>
#endif
#if __cpp_impl_coroutine && __has_include(<coroutine>)
#include <coroutine>
#define HAS_COROUTINES
#endif

namespace zoo
{
long größe(long x)
{
	return x + 1;
}
long operator""_km(unsigned long long x)
{
	return x + 2;
}

struct Value {
	long v;
	long operator,(long x)
	{
		return v + x;
	}
	long operator*() const
	{
		return v;
	}
	long operator*(long x) const
	{
		return v * x;
	}
	long operator*=(long x)
	{
		return v *= x;
	}
	long operator/(long x)
	{
		return v / x;
	}
	long operator->*(long x) &&
	{
		return v - x;
	}
	long operator->*(long x) &
	{
		return v + x;
	}
	const Value *operator->() const
	{
		return this;
	}
	bool operator<(const Value &other) const
	{
		return v < other.v;
	}
	template <class T> long operator<<(T x)
	{
		return v << x;
	}
	template <class T> long operator>(T x)
	{
		return v > x;
	}
	operator const char *() const
	{
		return "";
	}
	operator std::vector<int>() const
	{
		return {};
	}
	using Pointer = long (*)(long);
	operator Pointer() const
	{
		return größe;
	}
	explicit operator unsigned long long()
	{
		return [this] { return v; }();
	}
	static void *operator new[](size_t bytes)
	{
		return ::operator new(bytes);
	}
	static void operator delete[](void *memory)
	{
		::operator delete(memory);
	}
#if __cpp_explicit_this_parameter
	long self(this Value &value)
	{
		return value.v;
	}
	template <class Self> long any(this Self &&value)
	{
		return value.v;
	}
	static long operator()(long x, long y)
	{
		return x + y;
	}
	long operator[](long x, long y)
	{
		return x + y;
	}
#endif
};

struct Left {
	virtual ~Left()
	{
	}
	virtual long left()
	{
		return 1;
	}
};
struct Right {
	virtual ~Right()
	{
	}
	virtual Right *copy()
	{
		return this;
	}
	virtual long right()
	{
		return 2;
	}
};
struct Both : Left, virtual Right {
	Both *copy() override
	{
		return this;
	}
	long right() override
	{
		return 3;
	}
};
struct Base {
	explicit Base(long x) : v(x)
	{
	}
	long v;
};
struct Heir : Base {
	using Base::Base;
};

template <class T> auto maker(T) -> long (*)(long)
{
	return größe;
}
template <int N> auto same(char (&array)[N]) -> char (&)[N]
{
	return array;
}
template <class T> auto sum(T x) -> decltype(x + (x > 1) + (x < 2))
{
	return x;
}
template <int N> typename std::enable_if<(N < 3), long>::type small()
{
	return [] { return N; }();
}
template <bool (Value::*Method)(const Value &) const> struct Bound {
	static long get()
	{
		return 4;
	}
};
template <class... T> long many(T... x)
{
	return [](auto... y) { return sizeof...(y); }(x...);
}
long defaulted(long x = [] { return 5; }())
{
	return x;
}
thread_local std::string per_thread = "six"; // NOLINT(cert-err58-cpp): its initialiser has a name

namespace
{
long hidden(int x)
{
	return x;
}
long hidden(double x)
{
	return x;
}
} // namespace

#if __cpp_concepts >= 201907
template <std::integral T> long constrained(T x)
{
	return [x] { return x; }();
}
template <class T>
requires(sizeof(T) > 2) && std::floating_point<T> long constrained(T x)
{
	return [x] { return x; }();
}
template <class T> struct Box {
	long get() const requires std::integral<T>
	{
		return [] { return 7; }();
	}
	friend long peek(Box) requires std::integral<T>
	{
		return 8;
	}
};
struct Point {
	int x, y;
};
template <Point P> struct At {
	static long get()
	{
		return P.x;
	}
};
template <auto N> long automatic()
{
	return N;
}

long modern()
{
	auto typed = []<std::integral T>(T x) { return x; };

	return constrained(1) + constrained(1L) + constrained(1.0) + Box<int>().get() +
	       peek(Box<int>()) + At<Point{ 1, 2 }>::get() + automatic<'a'>() + automatic<2>() +
	       typed(1);
}
#else
long modern()
{
	return 0;
}
#endif

#ifdef HAS_COROUTINES
struct Task {
	struct promise_type {
		Task get_return_object()
		{
			return {};
		}
		std::suspend_never initial_suspend()
		{
			return {};
		}
		std::suspend_never final_suspend() noexcept
		{
			return {};
		}
		void return_void()
		{
		}
		void unhandled_exception()
		{
		}
	};
};

Task coroutine(int)
{
	co_return;
}
#else
void coroutine(int)
{
}
#endif

long operators()
{
	Value v{ 1 };
	long total = (v, 1L) + *v + v * 2L + (v *= 3L) + v / 1L + Value{ 1 }->*1L + v->*1L + v->v +
		     (v < Value{ 1 }) + (v << 1) + (v > 1) + *static_cast<const char *>(v) +
		     v.operator std::vector<int>().size() + static_cast<Value::Pointer>(v)(1) +
		     static_cast<unsigned long long>(v) + 1_km;

	delete[] new Value[2];
	// it
#if __cpp_explicit_this_parameter
	total += v.self() + v.any() + v(1L, 2L) + v[1L, 2L];
#endif
	return total; // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): the class frees it
}

long library()
{
	std::map<std::string, std::function<long(long)>> table{ { "a", größe } };
	std::vector<std::variant<int, std::string>> items{ 2, "b", 1 };

	std::sort(items.begin(), items.end());
	return table["a"](1) + std::visit([](const auto &item) { return sizeof(item); }, items[0]);
}
} // namespace zoo

extern "C" long 計算(long x)
{
	return x + 9;
}

int main()
{
	using namespace zoo;
	char array[4] = "";
	std::unique_ptr<Right> right = std::make_unique<Both>();

	coroutine(1);
	printf("%ld\n", operators() + library() + modern() + right->copy()->right() + Heir(1).v +
					maker(1)(2) + *same(array) + sum(1) + small<1>() + Bound <
				&Value::operator<>::get() + many(1, 'a') + defaulted() +
					(long)per_thread.size() + hidden(1) + hidden(1.0) +
					計算(1));
}

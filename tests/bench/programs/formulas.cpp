// A program of small functions: it builds random formulas, evaluates them and tallies the results.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <vector>

using Variables = std::map<std::string, double>;

struct Formula {
	virtual ~Formula() = default;
	virtual double evaluate(const Variables &variables) const = 0;
	virtual std::string spell() const = 0;
};

struct Variable : Formula {
	std::string name;

	double evaluate(const Variables &variables) const override
	{
		return variables.at(name);
	}

	std::string spell() const override
	{
		return name;
	}
};

struct Operation : Formula {
	bool is_sum = false;
	std::unique_ptr<Formula> left, right;

	double evaluate(const Variables &variables) const override
	{
		double a = left->evaluate(variables);
		double b = right->evaluate(variables);

		return is_sum ? a + b : std::sin(a * b);
	}

	std::string spell() const override
	{
		return "(" + left->spell() + (is_sum ? "+" : "*") + right->spell() + ")";
	}
};

static std::unique_ptr<Formula> invent(std::mt19937 &random, int depth)
{
	if (!depth || random() % 8 == 0) {
		auto variable = std::make_unique<Variable>();

		variable->name = "x" + std::to_string(random() % 16);
		return variable;
	}

	auto operation = std::make_unique<Operation>();

	operation->is_sum = random() % 2;
	operation->left = invent(random, depth - 1);
	operation->right = invent(random, depth - 1);
	return operation;
}

int main()
{
	// NOLINTNEXTLINE(cert-msc32-c,cert-msc51-cpp): every run does the same work.
	std::mt19937 random(1);
	std::vector<std::string> spellings;
	Variables variables;
	double sum = 0;

	for (int i = 0; i < 16; i++)
		variables["x" + std::to_string(i)] = i;
	for (int i = 0; i < 30000; i++) {
		auto formula = invent(random, 6);

		for (int step = 0; step < 4; step++) {
			variables["x0"] = step;
			sum += formula->evaluate(variables);
		}
		spellings.push_back(formula->spell());
	}
	std::sort(spellings.begin(), spellings.end());
	std::printf("%f %zu\n", sum, spellings.back().size());
}

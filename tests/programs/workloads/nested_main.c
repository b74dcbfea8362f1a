int outer(int n);

int main(void)
{
	return outer(20) != 41;
}

int enclose(int (*body)(int), int number)
{
	return body(number) + 1;
}

int step(int number)
{
	return number + 1;
}

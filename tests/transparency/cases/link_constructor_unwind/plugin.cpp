extern "C" void look_back_and_throw();

__attribute__((constructor)) static void start()
{
	look_back_and_throw();
}

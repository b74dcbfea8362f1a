// Unlike the one in <dlfcn.h>, this declaration lets an exception through.
extern "C" void *dlopen(const char *path, int flags);

extern "C" bool OPEN(const char *path, int flags)
{
	return dlopen(path, flags);
}

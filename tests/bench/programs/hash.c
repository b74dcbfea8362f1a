/* A function whose time grows with its input, so that a slow-down of known size can be made. */
unsigned long hash_bytes(const char *bytes, long count)
{
	unsigned long hash = 0xcbf29ce484222325;

	for (long i = 0; i < count; i++)
		hash = (hash ^ (unsigned char)bytes[i]) * 0x100000001b3;
	return hash;
}

enum {
	WORDS = 1024
};
struct block {
	long word[WORDS];
};

extern long add_blocks_calls;
struct block add_blocks(struct block a, long bias, struct block b);

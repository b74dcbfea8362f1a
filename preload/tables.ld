/*
 * Gives the tables a read-only segment that takes no room in the file. Without the gap, the linker
 * would add them to the writable segment before.
 */
SECTIONS
{
	.tables ALIGN(CONSTANT(MAXPAGESIZE)) + 2 * CONSTANT(MAXPAGESIZE) :
	{
		*(.tables)
		*(.tables.moved)
	}
}
INSERT AFTER .bss;

#ifndef ID
#define ID 1
#endif

int plugin_id = ID;

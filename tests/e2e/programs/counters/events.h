/* Functions that cause a known number of events. */
#ifndef EVENTS_H
#define EVENTS_H

void nothing(void);
void fault_pages(int pages);
void fault_in_kernel(int pages);
void doze(int times);
void spin(long cpu_ns);
void migrate(void);
void call_back(void (*callback)(void), long times);

#endif

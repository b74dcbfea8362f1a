#include "base/wall_time.h"
#include "base/now.h"
#include <ctype.h>
#include <string.h>

#define SECOND_NS ((int64_t)NS_PER_SECOND)
#define SECONDS_PER_MINUTE 60
#define MINUTES_PER_HOUR 60
#define ISO_DIGITS 6
/* Nanoseconds since 1970 fit into 63 bits until 2262. */
#define LATEST_SECONDS 9000000000

/* Each of these returns where it stopped, or NULL. They accept NULL. */

static const char *read_fraction(const char *text, int64_t *ns)
{
	*ns = 0;
	if (!text || (*text != '.' && *text != ',') || !isdigit((unsigned char)text[1]))
		return text;
	for (int64_t place = SECOND_NS / 10; isdigit((unsigned char)*++text); place /= 10)
		*ns += (*text - '0') * place;
	return text;
}

static const char *read_clock(const char *text, struct tm *parts, int64_t *fraction_ns)
{
	*fraction_ns = 0;
	if (!text || !(text = strptime(text, "%H:%M", parts)) || *text != ':')
		return text;
	return read_fraction(strptime(text, ":%S", parts), fraction_ns);
}

static bool read_epoch(const char *text, int64_t *wall_ns)
{
	char *end;
	long long seconds = strtoll(text, &end, 10);
	const char *rest = read_fraction(end, wall_ns);

	if (!isdigit((unsigned char)*text) || *rest || seconds > LATEST_SECONDS)
		return false;
	*wall_ns += seconds * SECOND_NS;
	return true;
}

bool wall_time_read(const char *text, int64_t *wall_ns)
{
	if (*text == '@')
		return read_epoch(text + 1, wall_ns);

	struct tm parts = { .tm_isdst = -1 };
	struct tm zone = { 0 };
	const char *rest = strptime(text, "%Y-%m-%d", &parts);
	int day = parts.tm_mday;

	*wall_ns = 0;
	if (rest && (*rest == ' ' || *rest == 'T'))
		rest = read_clock(rest + 1, &parts, wall_ns);
	if (!rest)
		return false;
	rest += strspn(rest, " ");

	bool has_zone = *rest;

	if (has_zone && strcmp(rest, "UTC") != 0 &&
	    (!(rest = strptime(rest, "%z", &zone)) || *rest))
		return false;

	time_t seconds = has_zone ? timegm(&parts) - zone.tm_gmtoff : mktime(&parts);

	/* The 30th of February would pass for a day in March. */
	if (parts.tm_mday != day || seconds < 0 || seconds > LATEST_SECONDS)
		return false;
	*wall_ns += seconds * SECOND_NS;
	return true;
}

bool wall_time_read_clock(const char *text, int64_t *clock_ns)
{
	struct tm parts = { 0 };
	const char *rest = read_clock(text, &parts, clock_ns);

	*clock_ns += ((parts.tm_hour * MINUTES_PER_HOUR + parts.tm_min) * SECONDS_PER_MINUTE +
		      parts.tm_sec) *
		     SECOND_NS;
	return rest && !*rest;
}

static struct tm local_parts(int64_t wall_ns)
{
	time_t seconds = wall_ns > 0 ? wall_ns / SECOND_NS : 0;
	struct tm parts = { 0 };

	localtime_r(&seconds, &parts);
	return parts;
}

int64_t wall_time_on_day(int64_t wall_ns, int days, int64_t clock_ns)
{
	struct tm parts = local_parts(wall_ns);
	int minutes = (int)(clock_ns / SECOND_NS / SECONDS_PER_MINUTE);

	parts.tm_mday += days;
	parts.tm_hour = minutes / MINUTES_PER_HOUR;
	parts.tm_min = minutes % MINUTES_PER_HOUR;
	parts.tm_sec = 0;
	parts.tm_isdst = -1;

	time_t seconds = mktime(&parts);

	return (seconds < LATEST_SECONDS ? seconds : LATEST_SECONDS) * SECOND_NS +
	       clock_ns % (SECONDS_PER_MINUTE * SECOND_NS);
}

static struct words with_fraction(const char *date, int64_t wall_ns, int digits)
{
	struct tm parts = local_parts(wall_ns);
	struct words clock =
		words_format("%s%02d:%02d:%02d", date, parts.tm_hour, parts.tm_min, parts.tm_sec);
	struct words fraction =
		words_format("%09lld", (long long)(wall_ns > 0 ? wall_ns % SECOND_NS : 0));

	return digits ? words_format("%s.%.*s", clock.text, digits, fraction.text) : clock;
}

static struct words date_of(int64_t wall_ns, char separator)
{
	struct tm parts = local_parts(wall_ns);
	struct words date = { 0 };

	date.text[strftime(date.text, sizeof(date.text) - 1, "%F", &parts)] = separator;
	return date;
}

struct words wall_time_clock(int64_t wall_ns, int digits)
{
	return with_fraction("", wall_ns, digits);
}

struct words wall_time_dated(int64_t wall_ns, int digits)
{
	return with_fraction(date_of(wall_ns, ' ').text, wall_ns, digits);
}

struct words wall_time_iso(int64_t wall_ns)
{
	long minutes = local_parts(wall_ns).tm_gmtoff / SECONDS_PER_MINUTE;

	return words_format("%s%c%02ld:%02ld",
			    with_fraction(date_of(wall_ns, 'T').text, wall_ns, ISO_DIGITS).text,
			    minutes < 0 ? '-' : '+', labs(minutes) / MINUTES_PER_HOUR,
			    labs(minutes) % MINUTES_PER_HOUR);
}

/* SPDX-License-Identifier: MIT */
/* TAP output for tests written in C. End main() with "return tap_done();". */
#ifndef SELFTESTS_TAP_H
#define SELFTESTS_TAP_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef __printf
#define __printf(string, first) __attribute__((__format__(__printf__, string, first)))
#endif

static unsigned int tap_count, tap_failures;

static inline __printf(2, 0) bool tap_vok(bool ok, const char *name, va_list args)
{
	tap_failures += !ok;
	printf("%sok %u - ", ok ? "" : "not ", ++tap_count);
	vprintf(name, args);
	putchar('\n');
	fflush(stdout);
	return ok;
}

static inline __printf(2, 3) bool tap_ok(bool ok, const char *name, ...)
{
	va_list args;

	va_start(args, name);
	tap_vok(ok, name, args);
	va_end(args);
	return ok;
}

static inline __printf(4, 5) bool tap_between(int64_t got, int64_t low, int64_t high,
					      const char *name, ...)
{
	bool ok = low <= got && got <= high;
	va_list args;

	if (!ok)
		printf("# got %lld, expected %lld to %lld\n", (long long)got, (long long)low,
		       (long long)high);
	va_start(args, name);
	tap_vok(ok, name, args);
	va_end(args);
	return ok;
}

#define tap_equal(got, expected, ...) ({				\
	int64_t expected_ = (expected);					\
	tap_between(got, expected_, expected_, __VA_ARGS__);		\
})

/* Ends the test if something that it builds on does not work. */
#define tap_require(condition) do {					\
	if (!(condition)) {						\
		printf("Bail out! %s:%d: %s (%m)\n", __FILE__, __LINE__, #condition); \
		exit(1);						\
	}								\
} while (0)

static inline int tap_done(void)
{
	printf("1..%u\n", tap_count);
	return tap_failures != 0;
}

#endif

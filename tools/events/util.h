/* SPDX-License-Identifier: MIT */
/* The kernel's small macros, for all of user space. */
#ifndef PMUTAP_EVENTS_UTIL_H
#define PMUTAP_EVENTS_UTIL_H

#include <stdint.h>
#include <sys/param.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define BIT(n)			(UINT64_C(1) << (n))
#define NSEC_PER_USEC		UINT64_C(1000)
#define NSEC_PER_MSEC		UINT64_C(1000000)
#define NSEC_PER_SEC		UINT64_C(1000000000)

#ifndef __printf
#define __printf(string, first)	__attribute__((__format__(__printf__, string, first)))
#endif

#endif

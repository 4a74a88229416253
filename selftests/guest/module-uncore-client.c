// SPDX-License-Identifier: MIT
/*
 * A client's 32-bit free-running counters, when they are reset or stand still.
 *
 * options: --no-caches
 */
#include "lib/uncore.h"

static struct raw a;

/* All counters are reset @ms after the start, when they are @distance below their wrap. */
static unsigned int flags_after_reset(unsigned int ms, uint32_t distance)
{
	char setting[MACHINE_SETTING_MAX];

	snprintf(setting, sizeof(setting), "wrap-controller=%u", distance);
	tap_require(machine_set(setting));
	uncore_start(&a);
	usleep(ms * 1000);
	tap_require(machine_set("wrap-controller=0"));
	return uncore_stop(&a, 0);
}

static void test_resets(void)
{
	/* Reads and writes seem to be 2 x 20 M x 64 bytes in 1 ms, which is 2.5 TB/s. */
	tap_equal(flags_after_reset(1, 20000000), PMUTAP_SAMPLE_DISTURBED,
		  "a reset soon after a reading is flagged");
	/* They seem to be 142 GB/s. */
	tap_equal(flags_after_reset(900, 1000000000), PMUTAP_SAMPLE_DISTURBED,
		  "so is one that looks like more traffic than a client can have");
	/* They seem to be 28 GB/s, with three requests for every two lines. */
	tap_equal(flags_after_reset(900, 200000000), PMUTAP_SAMPLE_DISTURBED,
		  "and one after which requests and data disagree");
	tap_equal(raw_socket(&a, 0)->value[PMUTAP_IMC_READS], 0, "the jump is not counted");

	/* 59.7 GB/s is the peak of LPDDR4X-3733. The counters wrap every 4.6 s. */
	tap_require(machine_set("display=16000x15547") && machine_set("wrap-controller=1000000"));
	uncore_start(&a);
	sleep(20);
	tap_equal(uncore_stop(&a, 0), 0, "wraps at the highest real rate are not");
}

static void test_standstill(void)
{
	tap_require(machine_set(DISPLAY_OFF));
	uncore_start(&a);
	sleep(3);
	tap_equal(uncore_stop(&a, 0), 0, "a machine with no traffic at all is not flagged");

	tap_require(machine_set(DISPLAY_ON));
	uncore_start(&a);
	usleep(10000);
	tap_require(machine_set("stuck-controller=3"));
	raw_snapshot(&a);
	usleep(10000);
	tap_equal(uncore_stop(&a, 0), STUCK, "data counters that stand still beside requests are");

	tap_require(machine_set("stuck-controller=0xff") && machine_set("wrap-controller=0"));
	uncore_start(&a);
	tap_equal(uncore_stop(&a, 0), STUCK, "so are counters that have never counted");
	tap_require(machine_set("stuck-controller=0"));
	tap_ok(uncore_counts(), "once they run, the next measurement is whole");
}

int main(void)
{
	tap_require(machine_set(DISPLAY_ON));
	test_resets();
	test_standstill();
	return tap_done();
}

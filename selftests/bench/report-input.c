// SPDX-License-Identifier: MIT
/* bench-report-input CPUS PERIODS: writes a recording, and its number of samples to stderr. */
#include <unistd.h>

#include "lib/recording.h"

int main(int argc, char **argv)
{
	tap_require(argc == 3);
	fprintf(stderr, "%llu\n",
		(unsigned long long)made_recording(STDOUT_FILENO, atoi(argv[1]), 0, atoll(argv[2])));
	return 0;
}

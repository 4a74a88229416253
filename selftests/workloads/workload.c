// SPDX-License-Identifier: MIT
/* Runs one of the kernels in kernels.h. See Documentation/emulator.md. */
#include <err.h>
#include <getopt.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "kernels.h"

static void __attribute__((noreturn)) usage(void)
{
	errx(2, "usage: workload loop INSTRUCTIONS\n"
		"       workload branch ROUNDS\n"
		"       workload flops [--fused] {single|double}-ELEMENTS ROUNDS...\n"
		"       workload mixed SEED PHASES\n"
		"       workload stream [--write] [--node N] [--stop] SIZE PASSES\n"
		"       workload chase [--node N] [--stop] SIZE PASSES");
}

/* K, M and G are powers of 1024. */
static uint64_t parse_amount(const char *text)
{
	static const char suffixes[] = "KMG";
	char *end;
	uint64_t amount = strtoull(text, &end, 0);
	const char *suffix = *end ? strchr(suffixes, *end) : NULL;

	if (end == text || (*end && (!suffix || end[1])))
		errx(2, "'%s' is not a number, with or without K, M or G", text);
	return suffix ? amount << 10 * (suffix - suffixes + 1) : amount;
}

/* @args are pairs of a kind and its rounds. */
static void run_flops(char **args, bool fused)
{
	static const struct kind {
		const char *name;
		void (*run)(uint64_t rounds, bool fused);
	} kinds[] = {
		{ "single-1", workload_single_1 }, { "double-1", workload_double_1 },
		{ "single-4", workload_single_4 }, { "double-2", workload_double_2 },
		{ "single-8", workload_single_8 }, { "double-4", workload_double_4 },
		{}
	};

	for (; args[0]; args += 2) {
		const struct kind *kind = kinds;

		while (kind->name && strcmp(kind->name, args[0]))
			kind++;
		if (!kind->name || !args[1] || !parse_amount(args[1]))
			usage();
		kind->run(parse_amount(args[1]), fused);
	}
}

/* The seed chooses the kernel of each phase, and its length, from 6,000 to 640,000 instructions. */
static void run_mixed(unsigned int seed, uint64_t phases)
{
	const size_t small_size = 128 << 10, large_size = 1 << 20;
	/* Within one huge page, the same lines conflict in every run. */
	char *large = workload_buffer(WORKLOAD_HUGE_PAGE, WORKLOAD_ANY_NODE), *small;

	if (!large)
		err(1, "cannot allocate a buffer");
	small = large + large_size;
	workload_link(large, large_size);
	workload_link(small, small_size);
	srandom(seed + 1);
	while (phases--) {
		uint64_t rounds = 2000 << random() % 7;

		switch (random() % 6) {
		case 0:
			workload_loop(4 * rounds);
			break;
		case 1:
			workload_branch(rounds);
			break;
		case 2:
			workload_double_4(rounds, false);
			break;
		case 3:
			workload_chase(small, rounds);
			break;
		case 4:
			workload_flush(large, large_size);
			workload_chase(large, rounds);
			break;
		default:
			workload_chase(large, rounds);
		}
	}
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "write", no_argument, NULL, 'w' },
		{ "fused", no_argument, NULL, 'f' },
		{ "node", required_argument, NULL, 'n' },
		{ "stop", no_argument, NULL, 's' },
		{}
	};
	int node = WORKLOAD_ANY_NODE, option;
	bool writes = false, stops = false, fused = false, chases;
	uint64_t size, passes;
	void *buffer;

	if (argc == 3 && !strcmp(argv[1], "loop")) {
		workload_loop(parse_amount(argv[2]));
		return 0;
	}
	if (argc == 3 && !strcmp(argv[1], "branch") && parse_amount(argv[2])) {
		workload_branch(parse_amount(argv[2]));
		return 0;
	}
	if (argc == 4 && !strcmp(argv[1], "mixed")) {
		run_mixed(parse_amount(argv[2]), parse_amount(argv[3]));
		return 0;
	}
	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
		if (option == 'w')
			writes = true;
		else if (option == 'f')
			fused = true;
		else if (option == 's')
			stops = true;
		else if (option == 'n')
			node = parse_amount(optarg) % 64;
		else
			usage();
	}
	if (argc - optind >= 3 && !strcmp(argv[optind], "flops")) {
		run_flops(&argv[optind + 1], fused);
		return 0;
	}
	if (argc - optind != 3)
		usage();
	chases = !strcmp(argv[optind], "chase");
	if (!chases && strcmp(argv[optind], "stream"))
		usage();
	size = parse_amount(argv[optind + 1]);
	passes = parse_amount(argv[optind + 2]);
	if (size < WORKLOAD_LINE || !passes || (chases && (size & (size - 1))))
		errx(2, "give at least one line and one pass; to chase, a power of two");

	buffer = workload_buffer(size, node);
	if (!buffer)
		err(1, "cannot allocate %s", argv[optind + 1]);
	if (chases)
		workload_link(buffer, size);
	workload_flush(buffer, size);
	if (stops)
		raise(SIGSTOP);

	if (chases)
		workload_chase(buffer, size / WORKLOAD_LINE * passes);
	else if (writes)
		workload_write(buffer, size, passes);
	else
		workload_read(buffer, size, passes);
	return 0;
}

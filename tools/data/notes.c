// SPDX-License-Identifier: MIT
#include "data/cpus.h"
#include "data/notes.h"

const struct event_note event_notes[] = {
	{ NAMES_ALL, { CODE_RANGE(0xd1, 0xd3) },
	  "Retired demand loads only: no stores, code reads, write-backs or prefetches." },
	{ NAMES_ALL, { CODE_RANGE(0xd1, 0xd3) },
	  "A line that a prefetcher fetched in time is a hit, so misses understate DRAM traffic." },
	{ NAMES_P_CORES, { CODE_WITH(0xd1, 0x01), CODE_WITH(0xd1, 0x08), CODE_WITH(0xd1, 0x40) },
	  "A load of a line that is on its way is a fill-buffer hit, not an L1 hit or miss." },
	{ NAMES_SANDY_BRIDGE | NAMES_IVY_BRIDGE | NAMES_HASWELL, { CODE_WITH(0xd1, 0x04) },
	  "It leaves out L3 hits that needed a snoop: add XSNP_HIT, XSNP_HITM and XSNP_MISS." },
	{ NAMES_SANDY_BRIDGE, { CODE_WITH(0xd1, 0x02), CODE_WITH(0xd1, 0x04) },
	  "256-bit AVX loads do not count as L2 or L3 hits; offcore events see them." },
	{ NAMES_IVY_BRIDGE, { CODE_WITH(0xd1, 0x04), CODE_WITH(0xd1, 0x20) },
	  "It probably leaves out 256-bit AVX loads, as on Sandy Bridge; offcore events see them." },
	{ NAMES_ALL, { CODE_WITH(0xd0, 0x80) },
	  "It counts accesses that retired, not cache lines, and no hardware prefetches." },
	{ NAMES_ALL, { CODE_EVENT(0x2e) },
	  "This core's reads only: no write-backs, and no traffic from graphics or devices." },
	{ NAMES_P_CORES, { CODE_EVENT(0x2e) },
	  "Unlike the load events it takes in stores, code, speculation and L2 prefetches." },
	{ NAMES_P_CORES, { CODE_EVENT(0x24) },
	  "It counts requests, speculative ones too, so it is not a sum of retired loads." },
	{ NAMES_P_CORES, { CODE_WITH(0x51, 0x01) },
	  "It counts lines, also those that stores and prefetchers bring in, not loads." },
	{}
};

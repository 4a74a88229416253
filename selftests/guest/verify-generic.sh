#!/bin/bash
# SPDX-License-Identifier: MIT
#
# verify finds a fault in each of perf's generic events for caches and nodes.
#
# machines: haswell-ep
# full-kernels:
# shellcheck disable=SC2154
. selftests/lib/verify.sh

# finds CODE NAME...: if that event counts half, exactly these generic events are wrong.
finds() {
	machinectl set "scale=$1:50"
	verify 0
	tap_equal "event $1 at 50%" \
		"$(sed -n 's/.*"verdict": "wrong".*"generic": "\([^"]*\)".*/\1/p' <<<"$json" | xargs)" "${*:2}"
}

finds 0x81d0 L1-dcache-loads
finds 0x82d0 L1-dcache-stores
finds 0x0151 L1-dcache-load-misses
finds 0x01b7 {LLC,node}-{load,store}{s,-misses}
tap_done

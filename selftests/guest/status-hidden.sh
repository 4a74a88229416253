#!/bin/bash
# SPDX-License-Identifier: MIT
#
# pmutap status where firmware hides the memory controller.
# machines: haswell
# full-machines: haswell-ep
# full-kernels:
# options: --model hide-controller=1
. selftests/lib/tap.sh

tap_match "the cause and the next step" \
	"$(pmutap status -j | jq -r 'select(.state != "ok") | "\(.check): \(.detail); \(.next)"')" \
	'^controller: firmware hides.*; look for .* firmware set-up$'
tap_done

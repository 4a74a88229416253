#!/bin/bash
# SPDX-License-Identifier: MIT
#
# checkpatch and shellcheck on all code.
. selftests/lib/tap.sh

tap_ok "checkpatch and shellcheck have nothing to say" selftests/lint
tap_done

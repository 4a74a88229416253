#!/bin/bash
# SPDX-License-Identifier: MIT
#
# The CPU time of planning top-down, natively, beside perf 6.12. Each is a whole process. perf's
# system calls are faked, on two CPUs, so neither side has the kernel's time.
set -euo pipefail
# shellcheck source=selftests/oracle/perf.sh
. selftests/oracle/perf.sh

perf=$(cached_perf)
python3 -B selftests/oracle/plan-times.py "$perf/perf"

#!/bin/bash
# SPDX-License-Identifier: MIT
#
# The library calls that the other benchmarks leave out.
. selftests/lib/bench.sh
on_4_and_64_cpus -- bench-calls

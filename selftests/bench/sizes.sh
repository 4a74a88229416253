#!/bin/bash
# SPDX-License-Identifier: MIT
#
# The calls that concern all CPUs, with few and many events and CPUs.
. selftests/lib/bench.sh
on_4_and_64_cpus -- bench-sizes

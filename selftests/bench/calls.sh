#!/bin/bash
# SPDX-License-Identifier: MIT
#
# The library calls that the other benchmarks leave out.
exec selftests/vm -- bench-calls

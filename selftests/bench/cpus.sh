#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Reading all CPUs, the publisher, the snapshot and the shortest period; see cpus.c.
exec selftests/vm -- bench-cpus

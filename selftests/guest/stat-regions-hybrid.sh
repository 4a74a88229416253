#!/bin/bash
# SPDX-License-Identifier: MIT
#
# A region is partial only if it lacks work on a core type that the event's name includes.
# CPU 1 is a P-core and CPU 2 an E-core, which lacks the first event.
# machines: lunarlake
# options: --no-caches
. selftests/lib/stat.sh

events=mem_inst_retired.all_loads:u,instructions:u,cpu_core/branches/u
count -e $events taskset -c 1 marked work
expect "on a P-core all three are exact" quality "exact exact exact" '"region" :'
count -e $events taskset -c 2 marked work
expect "on an E-core the first is partial" quality "partial exact exact" '"region" :'
expect "for that reason" event mem_inst_retired.all_loads:u '"region" :' '"core-type"'
tap_done

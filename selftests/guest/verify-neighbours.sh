#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Other work, another measurement and missing privileges make verify blame nothing.
#
# machines: haswell
# full-kernels:
# shellcheck disable=SC2154
. selftests/lib/verify.sh

pmutap stat -a -I 10 -o "$scratch/held" -e l2_trans.all_requests:counter=1 &
holder=$!
until grep -qs l2_trans "$scratch/held"; do
	sleep 0.01
done
verify 0-3
kill $holder
wait $holder
tap_equal 'beside another measurement, nothing is wrong' "$status $wrong" '0 '
tap_equal 'and only its counter is untested' "$untested" 'cpu/instructions:u:counter=1 '

taskset -c 0 workload stream 16M 1000000 &
streamer=$!
verify 2-3
kill $streamer
tap_equal 'beside a stream on another core, nothing is wrong' "$status $wrong" '0 '

text=$(setpriv --bounding-set -sys_rawio pmutap verify)
tap_match 'without CAP_SYS_RAWIO it passes, and says that the prefetchers were on' "$? $text" \
	'^0 .*prefetchers on.*CAP_SYS_RAWIO.* 0 wrong'
tap_done

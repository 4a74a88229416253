#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Files that pmutap export wrote on the emulated machine, read by Prometheus's own programs.
. selftests/lib/tap.sh
. selftests/machine/cache.sh
. selftests/machine/apt.sh

# shellcheck disable=SC2317 # cached() calls it
unpack_prometheus() {
	local deb

	debian_sources | private_apt_init deb &&
		private_apt apt-get download prometheus prometheus-node-exporter || return
	for deb in *.deb; do
		dpkg-deb -x "$deb" root || return
	done
	mv root/usr/bin/{promtool,prometheus-node-exporter} . && rm -r root apt ./*.deb
}

# export_from MACHINE ARG...
export_from() {
	mkdir "$scratch/$1"
	selftests/vm --no-build --machine "$1" --output "$scratch/$1" -- \
		pmutap export --textfile "$scratch/$1/pmutap.prom" -I 10 --interval-count 3 "${@:2}"
	tap_equal "promtool accepts the file from $1" \
		"$("$programs/promtool" check metrics <"$scratch/$1/pmutap.prom" 2>&1; echo $?)" 0
}

programs=$(cached prometheus '' unpack_prometheus) || exit
export_from haswell -M ipc,instructions,dram-read-bytes
export_from haswell-ep -e "cpu/event=0xc4,name='a\"b\\c{<d>}'/,r20d1"
file=$scratch/haswell-ep/pmutap.prom

"$programs/prometheus-node-exporter" --web.listen-address=127.0.0.1:0 --collector.disable-defaults \
	--collector.textfile --collector.textfile.directory="${file%/*}" 2>"$scratch/log" &
server=$!
trap 'kill $server; rm -rf "$scratch"' EXIT
until address=$(grep -m 1 -oP 'address=\K127\.0\.0\.1:[1-9][0-9]*' "$scratch/log"); do
	kill -0 $server || exit
	sleep 0.1
done
curl -sS --noproxy '*' "http://$address/metrics" >"$scratch/served"

# value SERIES FILE
value() {
	grep -F "$1 " "$2" | awk '{ printf "%.0f", $NF }'
}

tap_equal "node_exporter reads it without error" "$(grep ^node_textfile_scrape_error "$scratch/served")" \
	"node_textfile_scrape_error 0"
tap_equal "it serves every series" "$(grep -c ^pmutap_ "$scratch/served")" "$(grep -c ^pmutap_ "$file")"
series='pmutap_dram_read_bytes_total{socket="1"}'
bytes=$(value "$series" "$file")
tap_between "with the same value" "$(value "$series" "$scratch/served")" "${bytes/#0/1}" "$bytes"
tap_ok "quotes, backslashes and markup in a label stay text" \
	grep -qF 'pmutap_events_total{event="a\"b\\c{<d>}",socket="0"}' "$scratch/served"
tap_done

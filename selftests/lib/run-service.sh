#!/bin/bash
# SPDX-License-Identifier: MIT
#
# In a guest's chroot: runs pmutap-export.service under a systemd of its own. Prints the
# file while the service runs, and what is left of it afterwards.
: "${PMUTAP_MACHINE:?this disables the start-up of systemd, so it runs only in a guest}"
directory=/var/lib/prometheus/node-exporter

mkdir -p $directory
chown nobody $directory
printf '[Unit]\nDefaultDependencies=no\n' >/etc/systemd/system/idle.target
for unit in sysinit basic; do
	cp /etc/systemd/system/{idle,$unit}.target
	rm -rf /{etc,lib}/systemd/system/$unit.target.wants
done
container=pmutap unshare --pid --fork --kill-child --mount-proc --cgroup \
	/lib/systemd/systemd --unit=idle.target &>/dev/null &
sleep 2
init=$(<"/proc/$!/task/$!/children")
control=(nsenter --target "${init% }" --pid --mount --root systemctl)

"${control[@]}" start pmutap-export
sleep 6
cat $directory/pmutap.prom || "${control[@]}" status pmutap-export
"${control[@]}" stop pmutap-export
echo "left: '$(ls $directory)'"
kill -KILL $!

#!/bin/bash
# SPDX-License-Identifier: MIT
#
# From the packages, a git clone and the tarball to a working pmutap. Each is installed in a
# fresh minimal Debian, which then serves as the root of a guest. Only with PMUTAP_FULL.
. selftests/lib/tap.sh
. selftests/machine/cache.sh
. selftests/machine/apt.sh

if [ -z "${PMUTAP_FULL:-}" ] || [ "$EUID" -ne 0 ]; then
	echo $'ok 1 # SKIP needs PMUTAP_FULL=1, and root for chroot\n1..1'
	exit
fi
selftests/install-packages packaging
PATH=$PATH:/usr/sbin
root=$PWD/build/clean-root
trap 'rm -rf --one-file-system "$scratch" "$root"' EXIT

# inside ROOT SCRIPT: its mounts end with it, and it can start no service.
inside() {
	# shellcheck disable=SC2016
	unshare --mount sh -ec 'mount -t proc proc "$0/proc"; exec chroot "$0" env -i LC_ALL=C HOME=/root \
		PATH=/usr/local/bin:/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive bash -ec "$1"' "$@"
}

# What a user has before pmutap: a kernel with its headers, DKMS and a key to sign with.
# The key is elliptic, unlike those that DKMS makes, so that its certificate is short enough.
# shellcheck disable=SC2317 # cached() calls it
make_debian() {
	debootstrap --variant=minbase bookworm root \
		"$(debian_sources | awk '$2 == "bookworm" { print $1; exit }')" || return
	debian_sources | sort -u | sed 's/.*/deb & main/' >root/etc/apt/sources.list
	printf '#!/bin/sh\nexit 101\n' | install /dev/stdin root/usr/sbin/policy-rc.d
	echo 'APT::Install-Recommends false;' >root/etc/apt/apt.conf.d/minimal
	echo 'path-exclude=/*lib/modules/*/kernel/*/*' >root/etc/dpkg/dpkg.cfg.d/minimal
	inside root "dpkg-divert --rename /usr/sbin/update-initramfs
		ln -s /bin/true /usr/sbin/update-initramfs
		apt-get update
		apt-get install -y dkms openssl pkgconf libc6-dev systemd linux-headers-$release
		apt-get clean
		openssl req -new -x509 -nodes -days 36500 -subj /CN=DKMS \
			-newkey ec -pkeyopt ec_paramgen_curve:secp384r1 \
			-keyout /var/lib/dkms/mok.key -outform DER -out /var/lib/dkms/mok.pub"
}

# The guest has no firmware to enrol a key with, so it takes the place of a built-in one.
# shellcheck disable=SC2317
make_trusting_kernel() {
	ln -s "$linux"/{kbuild,boot-modules,lib} . &&
		python3 "$machine_dir/../lib/enrol-key.py" "$debian/root/var/lib/dkms/mok.pub" \
			<"$linux/vmlinux" >vmlinux
}

fresh_root() {
	rm -rf --one-file-system "$root"
	cp -a "$debian/root" "$root"
	cp tools/examples/count-self.c "$root/root"
}

# succeeds NAME COMMAND...
succeeds() {
	"${@:2}" >"$scratch/log" 2>&1
	tap_result $? "$1" "$(tail -n 30 "$scratch/log")"
}

# in_guest KERNEL SCRIPT
in_guest() {
	# shellcheck disable=SC2016
	selftests/vm --no-build --no-module --kernel "$1" -- sh -ec '
		mount --bind "$0" "$0"
		for part in dev proc sys; do mount --rbind /$part "$0/$part"; done
		mount -t securityfs none "$0/sys/kernel/security"
		exec chroot "$0" env PATH=/usr/local/bin:/usr/sbin:/usr/bin bash -c "$1"' "$root" "$2" 2>&1
}

# works ORIGIN
works() {
	local output

	# shellcheck disable=SC2016
	succeeds "$1: an example builds with pkg-config" \
		inside "$root" 'cd; cc count-self.c $(pkg-config --cflags --libs pmutap) -o count-self'
	succeeds "$1: systemd accepts the unit" inside "$root" \
		'systemd-analyze verify --man=no pmutap-export.service 2>&1 | (! grep .)'
	output=$(in_guest 6.12 'pmutap status; modprobe pmutap; /root/count-self
		pmutap stat -x, -e BR_INST_RETIRED.ALL_BRANCHES:u true; pmutap mem -j true')
	tap_match "$1: status finds the module" "$output" "installed, but not loaded"
	tap_match "$1: the example counts" "$output" "100[0-9]{4}"
	tap_match "$1: stat counts an event from the catalogue" "$output" "[1-9][0-9]+,,BR_INST_RETIRED"
	tap_match "$1: mem sees DRAM traffic" "$output" '"dram-read-bytes", ?"value" ?: ?[1-9]'
}

# Only the check of signatures is turned on late, so that the guest's own modules load.
under_lockdown() {
	in_guest "$1" "echo $2 >/sys/kernel/security/lockdown; modprobe pmutap; pmutap status
		pmutap stat -x, -e instructions:u true"
}

linux=$(cached_kernel 6.12) || exit
release=$(basename "$linux"/lib/modules/*)
debian=$(cached "debian-$release" 'making a minimal Debian (once)' make_debian) || exit
trusting=$(cached "trusting-$(digest "$linux" "$debian/root/var/lib/dkms/mok.pub")" '' \
	make_trusting_kernel) || exit
name=$(pmutap --version | tr ' ' -)

succeeds "make deb" make deb
succeeds "lintian finds nothing" lintian --fail-on error,warning build/deb/*.changes
fresh_root
cp build/deb/*.deb "$root/root"
succeeds "packages: they install" inside "$root" 'apt-get install -y /root/*.deb'
tap_equal "packages: DKMS signs the module, and no service is enabled" \
	"$(inside "$root" "modinfo -k $release -F signer pmutap; systemctl is-enabled pmutap-export")" \
	$'DKMS\ndisabled'
works packages
tap_match "packages: the service loads the module, exports, and removes its file" \
	"$(in_guest 6.12 "$(<selftests/lib/run-service.sh)")" \
	"pmutap_dram_read_bytes_total[^ ]* [1-9].*left: ''"
tap_match "lockdown: with a key that is not enrolled it is refused, and status names the step" \
	"$(under_lockdown 6.12 integrity)" "(rejected|not permitted).*lockdown.*enrol.*mok.pub"
for level in integrity confidentiality; do
	tap_match "lockdown: with the key enrolled it loads and counts, at $level" \
		"$(under_lockdown "$trusting" $level)" "[1-9][0-9]+,,instructions:u"
done
succeeds "packages: a purge leaves nothing" inside "$root" "apt-get purge -y '*pmutap*'
	! find /etc /usr /var/lib/dkms -name '*pmutap*' | grep ."

fresh_root
git clone -q . "$root/root/clone"
# The host's copy of the event lists saves a download of 150 MB.
cp /usr/src/linux-source-*.tar.xz "$root/usr/src"
kdir=KDIR=/lib/modules/$release/build
succeeds "git clone: it builds and installs" inside "$root" "cd /root/clone
	apt-get install -y \$(grep -v -e '#' -e linux-source selftests/packages/build)
	make -j$(nproc) $kdir; make install $kdir"
works "git clone"
tap_match "lockdown: an unsigned module is refused, and status says how to sign it" \
	"$(under_lockdown "$trusting" integrity)" \
	"(rejected|not permitted).*lockdown.*sign-file sha256 [^ ]* [^ ]* /lib/modules/.*mokutil --import"
succeeds "git clone: make uninstall leaves nothing" inside "$root" "make -C /root/clone uninstall $kdir
	! find /usr -name '*pmutap*' | grep ."

rm -r "$root"/usr/src/linux-source-* "$root/usr/share/javascript" "$root/root/.cache"
tar -xf "build/$name.tar.gz" -C "$root/root"
python3 selftests/lib/recording.py periods=10 >"$root/root/recording"
succeeds "tarball: it builds with no network, Linux source or dygraphs, and lacks nothing" \
	inside "$root" "cd /root/$name; unshare --net make -j$(nproc) install PREFIX=/opt/p
	rm -r build
	/opt/p/bin/pmutap explain --cpu haswell LONGEST_LAT_CACHE.MISS
	/opt/p/bin/pmutap report --html /root/recording | grep -c danvk/dygraphs"
succeeds "tarball: DKMS builds the installed source" \
	inside "$root" "dkms install /opt/p/src/$name -k $release; modinfo -k $release pmutap"
tap_done

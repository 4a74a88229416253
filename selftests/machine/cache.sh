# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# What selftests/vm builds outside the checkout. Several checkouts share the cache
# at once: an entry is named by a hash of its inputs, and made under a lock.

cache=${XDG_CACHE_HOME:-~/.cache}/pmutap
machine_dir=$(realpath "$(dirname "${BASH_SOURCE[0]}")")

# digest TEXT [FILE]...
digest() {
	{
		echo "$1"
		[ $# -eq 1 ] || cat "${@:2}"
	} | sha256sum | cut -c1-12
}

# cached NAME NOTICE COMMAND...: runs COMMAND in an empty directory, once, and prints its path.
cached() {
	local entry=$cache/$1

	mkdir -p "$cache"
	[ -e "$entry/.done" ] || (
		flock 9
		[ ! -e "$entry/.done" ] || exit 0
		[ -z "$2" ] || echo "vm: $2" >&2
		rm -rf "$entry" && mkdir "$entry" && cd "$entry" || exit
		if ! "${@:3}" >.log 2>&1 </dev/null 9>&-; then
			tail -n 30 .log >&2
			echo "vm: cannot make $1; the whole log is $entry/.log" >&2
			exit 1
		fi
		touch .done
	) 9>"$entry.lock" || return
	touch "$entry/.done"
	echo "$entry"
}

# Booted machines and modules pile up, so those unused for a week are dropped.
prune_cache() {
	find "$cache" -maxdepth 2 -regex '.*/\(booted\|kmod\)-[^/]*/.done' -mtime +7 \
		-printf '%h\0' |
		xargs -0 rm -rf
}

cached_qemu() {
	cached "qemu-$(digest '' "$machine_dir"/qemu/*)" "building QEMU (once, about 2 minutes)" \
		"$machine_dir/qemu/build"
}

cached_model() {
	local inputs=("$machine_dir"/{model/*,control.h,qemu/model-plugin.h})

	cached "model-$(digest '' "${inputs[@]}")" '' \
		cc -std=gnu11 -O2 -Wall -Wextra -Werror -shared -fPIC -fvisibility=hidden \
		"$machine_dir"/model/*.c -o model.so
}

# cached_kernel NAME
cached_kernel() {
	local dir=$machine_dir/kernel inputs command notice="fetching Debian's $1 kernel (once)"

	case $1 in
	6.12 | 6.12-rt) command=("$dir/fetch" "$1-amd64") ;;
	6.1) command=("$dir/fetch" amd64) ;;
	backports) command=("$dir/fetch-backports") ;;
	debug)
		command=("$dir/build-debug") inputs=("$dir/debug.config")
		notice='building the debug kernel (once, about 6 minutes)'
		;;
	*)
		echo "vm: no kernel '$1'; choose 6.12, 6.1, 6.12-rt, debug or backports" >&2
		return 1
		;;
	esac
	inputs+=("${command[0]}" "$dir/unpack.sh")
	cached "linux-$1-$(digest '' "${inputs[@]}")" "$notice" "${command[@]}"
}

make_initrd() {
	local modules

	mapfile -t modules <"$1/boot-modules"
	mkdir files && cp "$1/boot-modules" files/ &&
		cc -std=gnu11 -D_GNU_SOURCE -O2 -Wall -Wextra -Werror -static \
			"$machine_dir/guest/init.c" -o files/init &&
		(cd "$1"/lib/modules/*/kernel && cp -t "$OLDPWD/files" "${modules[@]}") &&
		(cd files && find . | cpio --quiet -o -H newc -R 0:0) >initrd && rm -r files
}

# cached_initrd KERNEL_DIRECTORY
cached_initrd() {
	cached "initrd-$(digest "$1" "$machine_dir"/{guest/init.c,control.h})" '' make_initrd "$1"
}

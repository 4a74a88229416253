# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# An apt of our own under ./apt, which needs no root and leaves the host's alone.

debian_keyring=/usr/share/keyrings/debian-archive-keyring.gpg

# Prints "URI SUITE" for each of the host's Debian sources.
debian_sources() {
	# shellcheck disable=SC2016 # apt expands these
	apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' \
		'Created-By: Packages' 'Component: main' | grep -E ' bookworm(-updates|-security)?$'
}

# private_apt_init TYPE, where TYPE is deb or deb-src; reads "URI SUITE" lines.
private_apt_init() {
	mkdir -p apt/{lists/partial,cache/archives/partial,none}
	sort -u | sed "s|.*|$1 [signed-by=$debian_keyring] & main|" >apt/sources.list
	: >apt/status
	private_apt apt-get update
}

# private_apt apt-get|apt-cache ARG...
private_apt() {
	"$1" -o "Dir::Etc::sourcelist=$PWD/apt/sources.list" -o "Dir::Cache=$PWD/apt/cache" \
		-o "Dir::Etc::sourceparts=$PWD/apt/none" -o "Dir::State::lists=$PWD/apt/lists" \
		-o "Dir::State::status=$PWD/apt/status" -o "APT::Sandbox::User=$(id -un)" "${@:2}"
}

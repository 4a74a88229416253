# SPDX-License-Identifier: MIT
# shellcheck shell=bash

# browse DIRECTORY ARG...: headless Chromium, offline, with its profile and log in DIRECTORY.
browse() {
	local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
		--disable-background-networking --disable-component-update --hide-scrollbars
		'--host-resolver-rules=MAP * ~NOTFOUND' "--user-data-dir=$1/profile")

	[ "$EUID" -ne 0 ] || flags+=(--no-sandbox)
	timeout 120 chromium "${flags[@]}" "${@:2}" 2>"$1/browser.log"
}

#!/bin/bash
# SPDX-License-Identifier: MIT
#
# The page of pmutap report --html, in headless Chromium.
# shellcheck source=selftests/lib/tap.sh
. selftests/lib/tap.sh
# shellcheck source=selftests/lib/browser.sh
. selftests/lib/browser.sh

found() {
	sed -n "s/^$1=//p" "$scratch/findings"
}

python3 selftests/lib/recording.py | pmutap report --html - >"$scratch/page.html"
{
	echo '<script>'
	cat selftests/native/report-page.js
	echo '</script>'
} >>"$scratch/page.html"
browse "$scratch" --window-size=1200,1400 --dump-dom "$scratch/page.html" >"$scratch/findings"

tap_equal "the page throws nothing, fetches nothing and runs no foreign script" \
	"$(found trouble)" none
tap_equal "this recording has to be thinned" "$(found thinned)" true
tap_equal "a peak of one sample in 100,000 is drawn, there and only there" "$(found peak)" true,false
tap_equal "missed ticks and lost samples are marked, and nothing else" "$(found gaps)" true,true,false
tap_equal "no line crosses a gap" "$(found line-in-gap)" false,true
tap_equal "they are counted" "$(found samples)" "4 missed,9 lost"
tap_equal "dragging in one plot zooms the others" "$(found zoomed)" 6.0,8.0
tap_equal "shift-dragging pans them" "$(found panned)" 6.5,8.5
tap_equal "a double click shows all again" "$(found reset)" 0.0,10.0
tap_equal "per socket" "$(found sockets)" "S0+S1 S0+S1 S0+S1 S0+S1"
tap_equal "per CPU" "$(found cpus)" "S0+S1 CPU0+CPU6 CPU0+CPU6 CPU0+CPU6"
tap_equal "markup in the command and in names stays text" \
	"$(found images) $(found command) $(found heading)" "0 true true"
tap_done

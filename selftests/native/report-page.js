// SPDX-License-Identifier: MIT
//
// Appended to the page of selftests/lib/recording.py. It works the page with the mouse,
// looks at the pixels, and leaves lines of "name=value" in the document.
'use strict';

const findings = [];
const note = (name, value) => findings.push(`${name}=${value}`);
const plotOf = metric => plots.find(plot => plot.series[0].metric === metric);

window.alert = () => note('trouble', 'alert');
window.addEventListener('error', event => note('trouble', event.message));
document.addEventListener('securitypolicyviolation', event => note('trouble', event.blockedURI));

// The colours of the pixels within @radius of a point of the plot.
function pixels(plot, time, value, radius) {
	const [x, y] = plot.graph.toDomCoords(time, value).map(Math.round);
	const { data } = plot.element.querySelector('canvas').getContext('2d')
		.getImageData(x - radius, y - radius, 2 * radius + 1, 2 * radius + 1);

	return Array.from({ length: data.length / 4 }, (_, i) => data.slice(4 * i, 4 * i + 4));
}

const hasLine = (...at) => pixels(...at, 2).some(([red, , blue, alpha]) => alpha && blue > red + 60);
const hasGap = (...at) => pixels(...at, 1).some(([red, , blue, alpha]) => alpha && red > blue + 15);

function drag(plot, from, to, shiftKey = false) {
	const canvas = plot.element.querySelectorAll('canvas')[1];
	const box = canvas.getBoundingClientRect();
	const [start, end] = [from, to].map(time => box.left + plot.graph.toDomXCoord(time));

	for (const [type, clientX] of [['mousedown', start], ['mousemove', end], ['mouseup', end]])
		canvas.dispatchEvent(new MouseEvent(type,
			{ clientX, clientY: box.top + 50, bubbles: true, button: 0, shiftKey }));
}

function choose(level) {
	document.querySelector(`[value=${level}]`).click();
	return plots.map(plot => plot.series.map(series => series.scope).join('+')).join(' ');
}

function examine() {
	const reads = plotOf('remote-reads');
	const range = () => plotOf('dram-read-bytes').graph.xAxisRange().map(time => time.toFixed(1));

	note('thinned', reads.series[0].thinned);
	note('peak', [hasLine(reads, 5, 90.1e6), hasLine(reads, 4, 90.1e6)]);
	note('gaps', [2.0002, 7.0005, 3].map(time => hasGap(reads, time, 5e7)));
	drag(reads, 6, 8);
	note('zoomed', range());
	drag(reads, 7.5, 7, true);
	note('panned', range());
	drag(reads, 6.9, 7.1);
	drag(reads, 6.99, 7.01);
	note('line-in-gap', [7.0005, 7.005].map(time => hasLine(reads, time, 200e3)));
	reads.element.querySelectorAll('canvas')[1]
		.dispatchEvent(new MouseEvent('dblclick', { bubbles: true }));
	note('reset', range());
	note('sockets', choose('S'));
	note('cpus', choose('CPU'));
	note('images', document.images.length);
	note('command', byId('command').textContent.includes('<\/script><img src=x'));
	note('heading', document.querySelectorAll('h2')[3].textContent.startsWith('=1+1,<\/script>'));
	note('samples', byId('samples').textContent.match(/\d+ (missed|lost)/g));
}

window.addEventListener('load', () => {
	try {
		examine();
		note('trouble', 'none');
	} catch (error) {
		note('trouble', error);
	}
	document.body.replaceChildren(`\n${findings.join('\n')}\n`);
	document.head.remove();
});

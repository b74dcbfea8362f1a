// The histogram of a function's durations, its timeline, and its runs in a comparison.
import { clamp, cssShare, element, keyHandler } from './dom.js';
import { cellText, cellWords, counted, inUnit, listed, percentWords } from './numbers.js';

const LEAST_AXIS_RATIO = 10;
const LABEL_GAP_PIXELS = 6;
const TIMELINE_SERIES = ['max', 'p99', 'p50'];

/** Returns the function that places a number on a logarithmic axis, from 0 to 1. */
function logarithmicAxis(least, most, leastAboveZero) {
	const shift = least ? 0 : leastAboveZero; // which gives 0 a place
	const length = Math.log(Math.max((most + shift) / (least + shift), LEAST_AXIS_RATIO));

	return number => Math.log((number + shift) / (least + shift)) / length;
}

/** Hides each label that would touch an earlier one, or stick out. */
function hideCrowded(row) {
	const end = row.getBoundingClientRect().right;
	let free = -Infinity;

	for (const label of row.children) {
		const { left, right } = label.getBoundingClientRect();
		const fits = left >= free && right <= end + 1;

		label.style.visibility = fits ? '' : 'hidden';
		if (fits)
			free = right + LABEL_GAP_PIXELS;
	}
}

/** Takes [place, text] pairs from left to right. */
function labelRow(className, pairs) {
	const row = element(`div.labels.${className}`, {}, pairs.map(([place, text]) => place < 0.9 ?
		element('span', { style: `left: ${cssShare(place)}` }, text) :
		element('span.ends-there', { style: `right: ${cssShare(1 - place)}` }, text)));

	new ResizeObserver(() => hideCrowded(row)).observe(row);
	return row;
}

/** However rare something is, its bar stays visible. */
function barElement(share) {
	return share > 0 && element('i', { style: `height: max(2px, ${cssShare(share)})` });
}

/** Slots are { width, words, bar }, side by side. Pointing at one, or an arrow key, reads it out. */
function chartElement(className, hint, slots, { above, inside, below }) {
	const readout = element('p.quiet.readout', { 'aria-live': 'polite' }, hint);
	let current = -1;
	const columns = slots.map(({ width, words, bar }, index) => element('div', {
		'style': `width: ${cssShare(width)}`,
		'aria-label': words,
		'onpointerenter': () => pointAt(index),
	}, barElement(bar)));
	const move = step => pointAt(clamp(current + step, 0, slots.length - 1));

	function pointAt(index) {
		columns[current]?.classList.remove('current');
		current = index;
		columns[current]?.classList.add('current');
		readout.textContent = slots[current]?.words ?? hint;
	}

	return element(`figure.${className}`, {}, above, element('div.plot', {
		'tabindex': 0,
		'role': 'img',
		'aria-label': hint,
		'onmouseleave': () => pointAt(-1),
		'onblur': () => pointAt(-1),
		'onkeydown': keyHandler({ ArrowLeft: () => move(-1), ArrowRight: () => move(1) }),
	}, element('div.slots', {}, columns), inside), below, readout);
}

/** `quantiles` are [name, duration] pairs, from the shortest. */
export function histogramElement({ rows: buckets }, quantiles) {
	const axis = logarithmicAxis(buckets[0][0], buckets.at(-1)[1], buckets[0][1]);
	const mostCalls = Math.max(...buckets.map(bucket => bucket[2]));
	const allCalls = buckets.reduce((sum, bucket) => sum + bucket[2], 0);
	const slots = buckets.map(([from, to, calls]) => ({
		width: axis(to) - axis(from),
		bar: calls / mostCalls,
		words: `${cellText(from, 'duration')} to ${cellWords(to, 'duration')}: ` +
			`${counted(calls, 'call')}, ${percentWords(calls, allCalls)} of all`,
	}));
	const edges = [buckets[0][0], ...buckets.map(bucket => bucket[1])];

	return chartElement('histogram', `How many calls took how long${inUnit()}, on a logarithmic scale.`, slots, {
		above: labelRow('quantiles', quantiles.map(([name, duration]) => [clamp(axis(duration), 0, 1), name])),
		below: labelRow('ticks', edges.map(edge => [axis(edge), cellText(edge, 'duration')])),
	});
}

/** A line that is level through each stretch, and broken where nothing was timed. */
function stepPath(key, stretches, axis) {
	const steps = stretches.map(({ left, width, durations }, index) => {
		const isJoined = index && stretches[index - 1].durations[key] !== null;

		return durations[key] === null ? '' : `${isJoined ? 'L' : 'M'}${left} ${1 - axis(durations[key])}h${width}`;
	});

	return element(`path.${key}`, { d: steps.join('') });
}

function durationLines(stretches) {
	const durations = stretches.flatMap(stretch => Object.values(stretch.durations)).filter(each => each !== null);

	if (!durations.length)
		return null;

	const [least, most] = [Math.min(...durations), Math.max(...durations)];
	const axis = logarithmicAxis(least, most, 1);
	const level = duration =>
		element('span.level', { style: `bottom: ${cssShare(axis(duration))}` }, cellText(duration, 'duration'));

	return element('div.lines', {},
		element('svg', { viewBox: '0 0 1 1', preserveAspectRatio: 'none' },
			TIMELINE_SERIES.map(key => stepPath(key, stretches, axis))),
		level(least), axis(most) > 1 / 4 && level(most));
}

export function timelineElement(data) {
	const allNs = data.rows.reduce((sum, row) => sum + data.value(row, 'length_ns'), 0);
	const mostRate = Math.max(...data.rows.map(row => data.value(row, 'rate')));
	let end = 0;
	const stretches = data.rows.map(row => {
		const words = key => cellWords(row[data.column(key).index], data.column(key).style);
		const left = end;

		end += data.value(row, 'length_ns') / allNs;
		return {
			left,
			width: end - left,
			start: words('start'),
			bar: data.value(row, 'rate') / mostRate,
			durations: Object.fromEntries(TIMELINE_SERIES.map(key => [key, data.value(row, key)])),
			words: listed(`${words('length_ns')} from ${words('start')}`, counted(data.value(row, 'calls'), 'call'),
				...TIMELINE_SERIES.map(key => data.value(row, key) !== null && `${key} ${words(key)}`).reverse()),
		};
	});

	return chartElement('timeline', `Lines: how long calls took${inUnit()}, on a logarithmic scale. ` +
		`Bars: calls per second, up to ${cellText(mostRate, 'amount')}.`, stretches, {
		above: element('p.key', {}, TIMELINE_SERIES.map(key => element(`span.${key}`, {}, key)).reverse()),
		inside: durationLines(stretches),
		below: labelRow('ticks', stretches.map(({ left, start }) => [left, start])),
	});
}

/** A dot for each run of a comparison's two sides, on an axis from 0. */
export function runsElement(data) {
	const { style } = data.column('value');
	const most = Math.max(...data.rows.map(([, value]) => value)) || 1;
	const dot = ([, value]) => element('i', { style: `left: ${cssShare(value / most)}`, title: cellWords(value, style) });

	return element('figure.runs', {},
		['base', 'new'].map((name, side) => element(`div.side.${name}`, {},
			element('span', {}, name), data.rows.filter(row => row[0] === side).map(dot))),
		labelRow('ticks', [0, 1 / 2, 1].map(place => [place, cellText(place * most, style)])));
}

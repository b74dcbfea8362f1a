// The pane of one function: its histogram, and its table from each section.

const LEAST_AXIS_RATIO = 10;
const EDGE_LABEL_GAP = 0.07;
const QUANTILE_LABEL_GAP = 0.1;
const columnIndices = new Map(data.columns.map((column, index) => [valueOf(column.key), index]));

function fieldOf(row, key) {
	return valueOf(row.cells[columnIndices.get(key)]);
}

/** Returns the function that places a duration on a logarithmic axis, from 0 to 1. */
function axisOf(bars) {
	const shift = bars[0].low ? 0 : bars[0].high; // which gives 0 a place
	const start = bars[0].low + shift;
	const length = Math.log(Math.max((bars.at(-1).high + shift) / start, LEAST_AXIS_RATIO));

	return duration => Math.log((duration + shift) / start) / length;
}

function barElement({ low, high, calls }, axis, mostCalls) {
	const fill = element('i');
	const title = `${styles.duration(low)} to ${durationText(high)}: ${counted(calls, 'call')}`;
	const bar = element('div', { title }, fill);

	// However rare a slow call is, it stays visible.
	fill.style.height = calls ? `max(3px, ${100 * calls / mostCalls}%)` : 0;
	bar.style.width = `${100 * (axis(high) - axis(low))}%`;
	return bar;
}

/** Takes [place, text] pairs from left to right, and leaves out those that would overlap. */
function labels(className, gap, pairs) {
	let free = -Infinity;

	return pairs.flatMap(([place, text]) => {
		const endsThere = place > 1 - gap;
		const start = endsThere ? place - gap : place;
		const label = element('span', { className }, text);

		if (start < free)
			return [];
		free = start + gap;
		label.classList.toggle('ends-there', endsThere);
		label.style.left = `${100 * place}%`;
		return label;
	});
}

/** A row's `bars` alternate: an edge, the calls up to the next edge, that edge, and so on. */
function histogram(row) {
	const bars = [];

	for (let i = 1; i < row.bars.length; i += 2)
		bars.push({ low: row.bars[i - 1], calls: row.bars[i], high: row.bars[i + 1] });

	const axis = axisOf(bars);
	const mostCalls = Math.max(...bars.map(bar => bar.calls));
	const edges = row.bars.filter((_, index) => index % 2 === 0);

	return element('div', { className: 'histogram' },
		element('div', { className: 'bars' }, ...bars.map(bar => barElement(bar, axis, mostCalls))),
		...labels('edge', EDGE_LABEL_GAP, edges.map(edge => [axis(edge), styles.duration(edge)])),
		...labels('quantile', QUANTILE_LABEL_GAP, ['p50', 'p99', 'max'].map(key => [
			axis(fieldOf(row, key)),
			`${key} ${cellText(row.cells[columnIndices.get(key)], 'duration')}`,
		])));
}

function sectionOf(section, row) {
	const entry = section.functions.find(({ name, isRegion = false }) =>
		valueOf(name) === fieldOf(row, 'name') && isRegion === fieldOf(row, 'region'));

	if (!entry)
		return [];

	const box = element('div', { className: 'scroll' });

	new Table(box, section.columns, entry.rows.map(cells => ({ cells }))).draw();
	return element('div', {}, element('h3', {}, valueOf(section.title)), box,
		element('p', { className: 'quiet' }, valueOf(entry.note ?? '')));
}

function showDetail(row) {
	const facts = [
		fieldOf(row, 'region') ? 'region' : fieldOf(row, 'object'),
		`${whole(fieldOf(row, 'timed'))} of ${counted(fieldOf(row, 'calls'), 'call')} timed`,
		row.bars && `calls by duration${unit === 'ns' ? '' : ` in ${unit}`}`,
	];

	byId('detail').hidden = false;
	byId('detail').replaceChildren(
		element('div', { className: 'toolbar' },
			element('h2', { className: 'name' }, fieldOf(row, 'name')),
			element('span', { className: 'quiet' }, facts.filter(Boolean).join(' · '))),
		row.bars ? histogram(row) : '',
		element('div', { className: 'sections' }, ...data.sections.flatMap(section => sectionOf(section, row))));
}


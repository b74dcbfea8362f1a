// The pane of one function: its histogram, and its table from each section.

const AXIS_LABELS = 8;
const LEAST_BARS = 12;
const LEAST_LABEL_GAP = 0.12;
const columnIndices = new Map(data.columns.map((column, index) => [valueOf(column.key), index]));

function fieldOf(row, key) {
	return valueOf(row.cells[columnIndices.get(key)]);
}

function labelAt(share, className, text) {
	const label = element('span', { className }, text);

	label.style.left = `${100 * share}%`;
	return label;
}

function barElement({ low, high, calls }, mostCalls) {
	const fill = element('i');

	// However rare a slow call is, it stays visible.
	fill.style.height = calls ? `max(2px, ${100 * calls / mostCalls}%)` : 0;
	return element('div', { title: `${styles.duration(low)} to ${durationText(high)}: ${counted(calls, 'call')}` }, fill);
}

function quantileLabels(row, bars) {
	const labels = [];
	let previous = -Infinity;

	for (const key of ['p50', 'p99', 'max']) {
		const value = fieldOf(row, key);
		const index = Math.max(bars.findLastIndex(bar => bar.low <= value), 0);
		const { low, high } = bars[index];
		const share = (index + Math.min((value - low) / (high - low), 1)) / bars.length;
		const isLate = share > 1 - LEAST_LABEL_GAP;

		if (share - previous >= LEAST_LABEL_GAP * (isLate ? 2 : 1)) {
			labels.push(labelAt(share, isLate ? 'quantile late' : 'quantile',
				`${key} ${cellText(row.cells[columnIndices.get(key)], 'duration')}`));
			previous = share;
		}
	}
	return labels;
}

/** A row's `bars` alternate: an edge, the calls up to the next edge, that edge, and so on. */
function histogram(row) {
	const bars = [];

	for (let i = 1; i < row.bars.length; i += 2)
		bars.push({ low: row.bars[i - 1], calls: row.bars[i], high: row.bars[i + 1] });

	const mostCalls = Math.max(...bars.map(bar => bar.calls));
	const stride = Math.ceil(bars.length / AXIS_LABELS);
	const made = element('div', { className: 'histogram' },
		element('div', { className: 'bars' }, ...bars.map(bar => barElement(bar, mostCalls))),
		...bars.flatMap((bar, index) =>
			index % stride ? [] : labelAt(index / bars.length, 'edge', styles.duration(bar.low))),
		...quantileLabels(row, bars));

	made.style.width = `${100 * Math.min(bars.length / LEAST_BARS, 1)}%`;
	return made;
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


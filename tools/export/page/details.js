// What the pane says of one function of a report.
import { slowestCallsPart, stacksPart } from './calls.js';
import { histogramElement, timelineElement } from './charts.js';
import { chunk, hasChunk } from './data.js';
import { element, paragraphs } from './dom.js';
import { rowOf } from './functions.js';
import { counted, listed, unitRemark, whole } from './numbers.js';
import { figuresElement, fillPane, paneSection } from './pane.js';
import { state } from './state.js';
import { Table } from './table.js';

const KEY_FIGURES = ['calls', 'total', 'self', 'percent', 'mean', 'p50', 'p99', 'max'];
const SPLIT_TITLES = { values: 'By value', sites: 'Call sites' };

/** Samples know only which trace they are in. */
function sampledScope() {
	const [run] = /^r\d+/.exec(state.scope) ?? [];

	return hasChunk(`samples/${run}`) ? run : 'all';
}

export function samplesChunk() {
	return chunk(`samples/${sampledScope()}`);
}

export function samplesRemark() {
	if (sampledScope() === state.scope)
		return [];
	return [`Samples are not divided this finely, so these are of the whole ${sampledScope() === 'all' ? 'run' : 'trace'}.`];
}

function splitElement(details, key) {
	const section = details.section(key);
	const table = section && new Table(section.tables[0], { label: SPLIT_TITLES[key] });

	return table && paneSection(SPLIT_TITLES[key], table.box, paragraphs(section.lines), table.legendElement());
}

function chartElements(details, data, row) {
	const buckets = details.table('buckets');
	const timeline = details.section('timeline');

	return [
		buckets && paneSection('Durations',
			histogramElement(buckets, ['p50', 'p99', 'max'].map(key => [key, data.value(row, key)]))),
		timeline && paneSection('Over time', timeline.lines.map(line => element('p', {}, line)),
			timelineElement(timeline.table('stretches'))),
	];
}

/** It opens at the hottest instruction, which has an address where a block has none. */
class Instructions {
	constructor(listing) {
		const data = listing.table('instructions');
		const heat = row => data.value(row, 'address') ? Number(data.value(row, 'samples')) : -1;

		this.hottest = data.rows.reduce((most, row) => heat(row) > heat(most) ? row : most);
		this.table = new Table(data, { label: 'Instructions' });
		this.element = paneSection('Instructions', this.table.box,
			paragraphs([...listing.lines, ...samplesRemark()]), this.table.legendElement());
	}

	show() {
		this.table.choose(this.hottest);
	}
}

/** Returns what showDetails() needs. */
export async function fetchDetails(sheet, subject) {
	const data = sheet.table('functions');
	const row = rowOf(data, subject);
	const place = data.rows.indexOf(row);
	const perChunk = sheet.fields.details_per_chunk;
	const [batch, listings] = await Promise.all([
		row && chunk(`${sheet.key}/${Math.floor(place / perChunk)}`),
		subject && !subject.isRegion ? chunk(`instructions/${sampledScope()}`) : null,
	]);

	return { subject, data, row, details: batch?.sections[place % perChunk], listing: listings?.section(subject.name) };
}

function remarkOf({ subject, data, row }) {
	if (!subject)
		return 'Nothing is listed.';
	if (!row)
		return state.scope === 'all' ? 'Its calls were not recorded.' : 'No calls of it are listed for this part of the run.';
	return listed(subject.isRegion ? 'region' : data.value(row, 'object'),
		`${whole(data.value(row, 'timed'))} of ${counted(data.value(row, 'calls'), 'call')} timed`,
		unitRemark());
}

/** Returns the parts that have a state of their own. Each has show(). */
export function showDetails(fetched) {
	const { subject, data, row, details, listing } = fetched;
	const slowest = details?.table('calls') && slowestCallsPart(details, subject);
	const stacks = details?.section('stacks') && stacksPart(details.section('stacks'));
	const instructions = listing && new Instructions(listing);

	fillPane(subject, remarkOf(fetched), [
		row && figuresElement('functions', data, row, KEY_FIGURES),
		row && !details && paragraphs(['To keep this page small, it has no more on this function. ' +
			'A page that is exported with -e and its name has everything.']),
		details && chartElements(details, data, row),
		instructions?.element,
		details && Object.keys(SPLIT_TITLES).map(key => splitElement(details, key)),
		stacks?.element,
		slowest?.element,
	]);
	return [slowest, stacks, instructions].filter(Boolean);
}

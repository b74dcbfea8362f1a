// The page of a comparison: connects its parts to the state.
import { runsElement } from './charts.js';
import { chunk } from './data.js';
import { byId, element, fill, paragraphs } from './dom.js';
import { FunctionList, rowOf } from './functions.js';
import { describeColumn } from './glossary.js';
import { listed, unitRemark } from './numbers.js';
import { figuresElement, fillPane, paneSection } from './pane.js';
import { change, selecting, state } from './state.js';
import { Table } from './table.js';

const COMPARED_FIGURES = ['base', 'new', 'change', 'interval', 'calls'];

const VERDICT_WORDS = {
	slower: 'The difference is too large to be noise.',
	faster: 'The difference is too large to be noise.',
	same: 'Any difference is within 5%.',
	inconclusive: 'These runs can neither show a difference nor rule one out.',
	only: 'It was called on just one side. It may have been added, removed, renamed or inlined.',
};

const LATENCY_WORDS = 'This is of calls that were timed one at a time. Short calls overlap when they are left alone, ' +
	'so it says nothing of the program\'s speed.';

function verdictElement(verdict) {
	const [word] = verdict.split(' ');

	return element('p.verdict', {}, element('strong', { 'data-word': word }, verdict),
		` ${VERDICT_WORDS[word]}`, verdict.includes(' in latency') && ` ${LATENCY_WORDS}`);
}

function runsSection(runs) {
	const { heading, explanation } = describeColumn('runs', { key: runs.key, heading: runs.key.toUpperCase().replace('_', ' ') });

	return runs.rows.length && paneSection(`${heading} in each run`, runsElement(runs), paragraphs([explanation]));
}

export class Comparison {
	constructor() {
		this.functions = new FunctionList('comparison', subject => change(selecting(subject)));
	}

	showProgram(data) {
		byId('program-card').hidden = !data;
		fill(byId('program'), [data && new Table(data, { label: 'The whole program', isFixed: true }).box]);
	}

	async showFunction(data, subject) {
		const row = rowOf(data, subject);

		if (!row)
			return fillPane(subject, 'It is not in this comparison.', []);

		const runs = (await chunk(`${state.unit}/runs`)).sections[data.rows.indexOf(row)];

		return fillPane(subject, listed(subject.isRegion && 'region', data.value(row, 'remarks'), unitRemark()), [
			verdictElement(data.value(row, 'verdict')),
			figuresElement('comparison', data, row, COMPARED_FIGURES),
			runs?.tables.map(runsSection) ??
				paragraphs(['To keep this page small, it has no dots for the runs of this function.']),
		]);
	}

	async show() {
		const sheet = await chunk(`${state.unit}/all`);
		const data = sheet.table('functions');
		const isOfEvent = data.column('base').style !== 'mean';

		this.showProgram(sheet.table('program'));
		fill(byId('functions-notes'), paragraphs(sheet.lines));
		await this.showFunction(data, this.functions.show(data, { extraColumns: [], remarks: [!isOfEvent && unitRemark()] }));
	}
}

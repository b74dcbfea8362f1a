// Starts the page, and runs the controls that every kind of page has.
import { Comparison } from './comparison.js';
import { about, chunk } from './data.js';
import { byId, element, fill } from './dom.js';
import { closePane, isPaneInTheWay, scrollClearOfPane, showWhetherPaneIsOpen } from './pane.js';
import { Report } from './report.js';
import { change, searchTest, selectedSubject, selecting, state, UNITS, watchState } from './state.js';
import { showSummary } from './summary.js';
import { prepareTablesForPaper } from './table.js';

const UNIT_LABELS = { cycles: 'Cycles', ns: 'Time', ticks: 'Ticks' };

const view = about.kind === 'comparison' ? new Comparison() : new Report();
let shownUnit = null;
let showing = null;
let isOutdated = false;

async function showState() {
	byId('units').querySelector(`[value=${state.unit}]`).checked = true;
	byId('search').value = state.search;
	byId('all-columns').checked = Boolean(state.columns);
	showWhetherPaneIsOpen();
	if (state.unit !== shownUnit) {
		shownUnit = state.unit;
		showSummary(await chunk(shownUnit));
	}
	await view.show();
	scrollClearOfPane();
}

async function showUntilCurrent() {
	document.body.ariaBusy = true;
	try {
		while (isOutdated) {
			isOutdated = false;
			await showState();
		}
	} finally {
		showing = null;
		document.body.ariaBusy = false;
	}
}

/** Changes that come while a chunk is being unpacked are shown together afterwards. */
function showSoon() {
	isOutdated = true;
	showing = showing ?? showUntilCurrent();
	return showing;
}

/** A selection that the search does not find gives way to the first function that it does. */
function search(words) {
	const selected = selectedSubject();

	state.search = words;
	change(selected && !searchTest()(selected.name) ? { ...selecting(null), zoom: null } : {});
}

function stepBack() {
	if (isPaneInTheWay())
		closePane();
	else
		change({ zoom: null });
}

function prepareForPaper(isPrinted) {
	prepareTablesForPaper(isPrinted);
	for (const details of document.querySelectorAll('#notices details, #functions details'))
		details.open = isPrinted;
}

function connectControls() {
	fill(byId('units'), UNITS.map(unit => element('label', {},
		element('input', { type: 'radio', name: 'unit', value: unit, onchange: () => change({ unit }) }), UNIT_LABELS[unit])));
	byId('units').hidden = UNITS.length < 2;
	byId('search').oninput = event => search(event.target.value);
	byId('all-columns').onchange = event => change({ columns: event.target.checked ? 'all' : null });
	byId('pane-close').onclick = closePane;
	window.onbeforeprint = () => prepareForPaper(true);
	window.onafterprint = () => prepareForPaper(false);
	document.onkeydown = event => {
		if (event.target === byId('search'))
			return;
		if (event.key === 'Escape')
			stepBack();
		if (event.key === '/') {
			event.preventDefault();
			byId('search').select();
		}
	};
}

connectControls();
await watchState(showSoon);
byId('waiting').remove();

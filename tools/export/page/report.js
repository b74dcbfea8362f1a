// The page of one run: connects its parts to the state.
import { chunk, hasChunk } from './data.js';
import { fetchDetails, samplesChunk, samplesRemark, showDetails } from './details.js';
import { byId, element, fill, paragraphs } from './dom.js';
import { Flame } from './flame.js';
import { focusPane, FunctionList, rowOf, subjectOf } from './functions.js';
import { counted, unitRemark, whole } from './numbers.js';
import { change, isSameSubject, searchTest, selecting, state } from './state.js';
import { Table } from './table.js';

const SCOPE_GROUPS = { rank: 'Ranks', trace: 'Traces', process: 'Processes', thread: 'Threads' };

function scopeOptions(data) {
	const option = row => element('option', { value: data.value(row, 'key') },
		`${data.value(row, 'name')} – ${counted(data.value(row, 'calls'), 'call')}`);

	return Object.entries(SCOPE_GROUPS).map(([kind, label]) => {
		const rows = data.rows.filter(row => data.value(row, 'kind') === kind);

		return rows.length && element('optgroup', { label }, rows.map(option));
	});
}

/** A further table whose rows name functions, and follow the search and the selection. */
class SideList {
	constructor(kind, label, select) {
		Object.assign(this, { kind, label, select });
	}

	makeTable(data) {
		const onChoose = row => {
			this.picked = row;
			return this.select(subjectOf(data, row));
		};

		this.picked = null;
		this.table = new Table(data, { label: this.label, kind: this.kind, onChoose, onOpen: focusPane });
		fill(byId(this.kind), [this.table.box, this.table.legendElement()]);
	}

	show(data, subject, remarks) {
		const isFound = searchTest();

		byId(`${this.kind}-card`).hidden = !data?.rows.length;
		if (!data?.rows.length)
			return;
		if (data !== this.table?.data)
			this.makeTable(data);

		// Several rows can have one name, and the arrow keys must get past the first.
		const chosen = this.picked && isSameSubject(subjectOf(data, this.picked), subject) ? this.picked : rowOf(data, subject);

		this.table.arrange(this.table.order, row => row === chosen || isFound(data.value(row, 'name')));
		this.table.choose(chosen);
		fill(byId(`${this.kind}-status`), paragraphs(remarks));
	}
}

export class Report {
	constructor() {
		const select = subject => change({ ...selecting(subject), zoom: this.flame.zoomFor(subject) });

		this.flame = new Flame();
		this.functions = new FunctionList('functions', select);
		this.hot = new SideList('hot', 'Hot functions', select);
		this.open = new SideList('open', 'Calls that had not returned', select);
		byId('scope').onchange = event => change({ scope: event.target.value, zoom: null, call: null, stack: null });
	}

	showScopes(scopes) {
		byId('scope').parentNode.hidden = !scopes;
		if (scopes && scopes !== this.scopes)
			fill(byId('scope'), [element('option', { value: 'all' }, 'The whole run'), scopeOptions(scopes.tables[0])]);
		this.scopes = scopes;
		byId('scope').value = state.scope;
		byId('scope').classList.toggle('narrowed', state.scope !== 'all');
	}

	showOpenCalls(sheet, subject) {
		const data = sheet.table('open');
		const leftOut = sheet.fields.open_calls - data.rows.length;

		this.open.show(data, subject, leftOut ? [`${whole(leftOut)} more not shown`] : []);
	}

	async show() {
		if (!/^\w+$/.test(state.scope) || state.scope === 'scopes' || !hasChunk(`${state.unit}/${state.scope}`))
			state.scope = 'all';

		const [sheet, scopes, hot] =
			await Promise.all([chunk(`${state.unit}/${state.scope}`), chunk(`${state.unit}/scopes`), samplesChunk()]);
		const isNewSheet = sheet !== this.sheet;
		const subject = this.functions.show(sheet.table('functions'), {
			usualOrder: 'total',
			extraColumns: [...sheet.linesOf('extra_columns'), 'min'],
			remarks: [...sheet.lines, unitRemark()],
		});

		this.sheet = sheet;
		this.showScopes(scopes);
		this.flame.show(sheet, subject);
		this.hot.show(hot?.tables[0], subject, [...hot?.lines ?? [], ...samplesRemark()]);
		this.showOpenCalls(sheet, subject);
		if (isNewSheet || !subject || !isSameSubject(subject, this.subject))
			this.paneParts = showDetails(await fetchDetails(sheet, subject));
		this.subject = subject;
		this.paneParts.forEach(part => part.show());
	}
}

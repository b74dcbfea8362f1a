// The main table. It follows the search and the order, and always lists the selected function.
import { byId, fill } from './dom.js';
import { counted, listed, whole } from './numbers.js';
import { change, isSameSubject, searchTest, selectedSubject, state } from './state.js';
import { Table } from './table.js';

export function subjectOf(data, row) {
	return { name: data.value(row, 'name'), isRegion: data.value(row, 'region') ?? false };
}

export function rowOf(data, subject) {
	return data.rows.find(row => isSameSubject(subjectOf(data, row), subject)) ?? null;
}

export function focusPane() {
	byId('pane').focus();
}

export class FunctionList {
	/** `select` is given the subject of a row that the reader chooses. */
	constructor(kind, select) {
		Object.assign(this, { kind, select });
	}

	makeTable(data, hidden) {
		const hadFocus = byId('functions').contains(document.activeElement);

		this.columns = state.columns;
		this.table = new Table(data, {
			label: 'Functions',
			kind: this.kind,
			hidden: state.columns ? [] : hidden,
			onSort: sort => change({ sort }),
			onChoose: row => this.select(subjectOf(data, row)),
			onOpen: focusPane,
		});
		fill(byId('functions'), [this.table.box, this.table.legendElement()]);
		if (hadFocus)
			this.table.grid.focus();
	}

	/** Returns the subject to show: the selected one, or else the first that is listed, or null. */
	show(data, { extraColumns, remarks, usualOrder = '' }) {
		const isFound = searchTest();
		const selected = selectedSubject();
		const selectedRow = rowOf(data, selected);
		const hasNewSearch = state.search !== this.search;

		if (data !== this.table?.data || state.columns !== this.columns)
			this.makeTable(data, extraColumns);
		this.search = state.search;
		this.table.arrange(state.sort || usualOrder, row => row === selectedRow || isFound(data.value(row, 'name')));

		const { rows } = this.table;
		const chosen = selected ? selectedRow : rows[0];

		this.table.choose(chosen);
		if (hasNewSearch)
			this.table.reveal(chosen);
		byId('all-columns').parentNode.hidden = !extraColumns.length;
		byId('functions-status').textContent = listed(
			(rows.length < data.rows.length ? `${whole(rows.length)} of ` : '') + counted(data.rows.length, 'function'),
			...remarks);
		return selected ?? (chosen && subjectOf(data, chosen)) ?? null;
	}
}

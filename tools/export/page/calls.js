// The pane's two tables in which a row can be opened: a function's slowest calls, and its stacks.
import { element, fill, paragraphs } from './dom.js';
import { paneSection } from './pane.js';
import { change, state } from './state.js';
import { Table } from './table.js';

/** Each row has a section of its own. `stateKey` is also the key of those. */
class OpenableTable {
	constructor(title, stateKey, holder, data, hidden, describe) {
		Object.assign(this, { stateKey, data, describe, opened: element('div.opened', {}) });
		this.sections = holder.sections.filter(section => section.key === stateKey);
		this.table = new Table(data, {
			label: title,
			hidden,
			onChoose: row => change({ [stateKey]: data.rows.indexOf(row) + 1 }),
		});
		this.element = paneSection(title, this.table.box, paragraphs(holder.lines), this.table.legendElement(), this.opened);
	}

	show() {
		const place = this.sections[state[this.stateKey] - 1] ? state[this.stateKey] - 1 : 0;
		const row = this.data.rows[place];

		if (row === this.table.chosen)
			return;
		this.table.choose(row);
		fill(this.opened, this.describe(this.sections[place], row));
	}
}

function fixedTable(section, key, label) {
	return section.table(key)?.rows.length ? new Table(section.table(key), { label, isFixed: true }) : null;
}

function insideElements(call) {
	const inside = fixedTable(call, 'inside', 'The calls inside it');

	if (!inside)
		return paragraphs([call.fields.is_leaf ? 'It made no timed calls.' : 'What went on inside it was not kept.']);
	return [inside.box, fixedTable(call, 'left_out', 'The calls that are left out')?.box, inside.legendElement()];
}

export function slowestCallsPart(details, subject) {
	const data = details.table('calls');
	const hasValues = data.rows.some(row => data.value(row, 'name') !== subject.name);

	return new OpenableTable('Slowest calls', 'call', details, data, hasValues ? [] : ['name'], (call, row) => [
		element('h4', {}, 'The marked call'),
		hasValues && element('p.whole-name', {}, data.value(row, 'name')),
		paragraphs([`Made by ${data.value(row, 'caller') ?? 'code'} at ${data.value(row, 'site')}`]),
		insideElements(call),
		fixedTable(call, 'enclosing', 'The recorded calls around it')?.box,
		fixedTable(call, 'stack', 'Its stack')?.box,
	]);
}

export function stacksPart(stacks) {
	return new OpenableTable('By stack', 'stack', stacks, stacks.tables[0], [], stack => [
		element('h4', {}, 'The marked stack'),
		fixedTable(stack, 'stack', 'The stack')?.box ?? paragraphs(['These calls have none.']),
	]);
}

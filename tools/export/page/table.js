// A table that sorts, and in which a row can be chosen. Only the rows in sight become elements.
import { markOf, valueOf } from './data.js';
import { clamp, element, fill, keyHandler, reveal } from './dom.js';
import { describeColumn, MARK_WORDS } from './glossary.js';
import { nameElement } from './names.js';
import { cellText } from './numbers.js';
import { isText, nextOrder, parseOrder, sortedRows } from './order.js';

/** As --row-height. */
const ROW_PIXELS = 24;
/** Rows are made in blocks, with one to spare on either side of those in sight. */
const BLOCK_ROWS = 20;
const ROWS_PER_PAGE_KEY = 10;
const MEASURED_ROWS = 200;
const STRETCHED_COLUMNS = ['name', 'caller', 'site', 'arg'];
/** Each has a class of its own name. */
const STYLED_COLUMNS = ['address', 'assembly', 'percent', 'site'];

const tablesByBox = new WeakMap();
let tableCount = 0;

function isEmptyCell(cell) {
	return (valueOf(cell) ?? '') === '';
}

/** A narrow window shows only the first columns. A sentence is never cut, so it would hide all after it. */
function urgencyOf({ index, key, style }) {
	if (style === 'sentence')
		return -1;
	return Number(index === 0 || key === 'verdict');
}

function cellElement(cell, column) {
	const text = cellText(cell, column.style);
	const isName = isText(column) && column.style !== 'sentence';
	const made = element('td', {
		class: column.classes,
		title: isName && cell !== null ? text : MARK_WORDS[markOf(cell)],
	}, isName ? nameElement(text) : text);

	made.classList.toggle('quiet', cell === null || markOf(cell) === '~');
	if (column.key === 'percent' && !isEmptyCell(cell))
		made.style.setProperty('--share', `${Math.min(valueOf(cell), 100)}%`);
	if (column.key === 'verdict' || column.key === 'overdue')
		made.dataset.word = text.split(' ')[0];
	return made;
}

export class Table {
	/**
	 * Options:
	 *   label      what it is, for a screen reader
	 *   kind       its name in the glossary, if that is not its key
	 *   hidden     the keys of columns to leave out
	 *   isFixed    The order of its rows is their meaning, so it does not sort.
	 *   onChoose   is given the row that was clicked, or reached by a key
	 *   onOpen     is called for Enter
	 *   onSort     is given a new order. Without it, the table keeps its own.
	 */
	constructor(data, options) {
		Object.assign(this, { data, options, order: '', chosen: null, id: `table${++tableCount}` });
		this.columns = this.describeColumns();
		this.sorted = this.rows = data.rows;
		this.body = element('tbody', {});
		this.headings = this.columns.map(column => this.headingElement(column));
		this.grid = element('table', { 'aria-label': options.label },
			element('thead', {}, element('tr', {}, this.headings)), this.body, this.sizerElement());
		this.box = element('div.scroll', { onscroll: () => this.drawRows() }, this.grid);
		if (options.onChoose)
			this.allowChoosing();
		tablesByBox.set(this.box, this);
		this.drawRows(true);
	}

	describeColumns() {
		const { rows, columns, key: tableKey } = this.data;
		const shown = columns.filter(({ key, index }) => !this.options.hidden?.includes(key) &&
			(!rows.length || rows.some(row => !isEmptyCell(row[index]))));

		shown.sort((left, right) => urgencyOf(right) - urgencyOf(left));
		return shown.map(column => ({
			...column,
			...describeColumn(this.options.kind ?? tableKey, column),
			classes: [
				isText(column) && 'text',
				isText(column) && STRETCHED_COLUMNS.includes(column.key) && 'stretched',
				STYLED_COLUMNS.includes(column.key) && column.key,
				column.style === 'data' && 'values',
			].filter(Boolean).join(' '),
		}));
	}

	/** The headings are one stop for Tab, and the arrow keys move along them. */
	headingElement(column) {
		const position = this.columns.indexOf(column);
		const move = step => this.headings[position + step]?.firstChild.focus();
		const button = !this.options.isFixed && element('button', {
			tabindex: position ? -1 : 0,
			onclick: () => {
				const order = nextOrder(this.order, column.key);

				return this.options.onSort ? this.options.onSort(order) : this.arrange(order);
			},
			onkeydown: keyHandler({ ArrowLeft: () => move(-1), ArrowRight: () => move(1) }),
		}, column.heading);

		return element('th', { class: column.classes, title: column.explanation }, button || column.heading);
	}

	/** An unseen row of wide cells, which keeps the columns still while rows come and go. */
	sizerElement() {
		const { rows } = this.data;
		const widest = ({ index, style }) => {
			const greatest = rows.reduce((most, row) => valueOf(row[index]) > valueOf(most[index]) ? row : most);

			return [greatest, ...rows.slice(0, MEASURED_ROWS)].map(row => row[index]).reduce((most, cell) =>
				cellText(cell, style).length > cellText(most, style).length ? cell : most);
		};

		return rows.length > BLOCK_ROWS && element('tfoot', { 'aria-hidden': true },
			element('tr', {}, this.columns.map(column => cellElement(widest(column), column))));
	}

	allowChoosing() {
		const goTo = place => this.rows.length && this.options.onChoose(this.rows[clamp(place, 0, this.rows.length - 1)]);
		const move = step => goTo(this.rows.indexOf(this.chosen) + step);

		this.box.tabIndex = -1; // or Firefox would stop at it as well
		this.grid.role = 'grid';
		this.grid.tabIndex = 0;
		this.grid.onkeydown = keyHandler({
			ArrowUp: () => move(-1),
			ArrowDown: () => move(1),
			PageUp: () => move(-ROWS_PER_PAGE_KEY),
			PageDown: () => move(ROWS_PER_PAGE_KEY),
			Home: () => goTo(0),
			End: () => goTo(Infinity),
		});
		this.grid.onkeypress = event => {
			if (event.key === 'Enter' && event.target === this.grid)
				this.options.onOpen?.();
		};
	}

	/** Shows the rows that pass the test, in this order. */
	arrange(order, passes = () => true) {
		const { column, ascends } = parseOrder(this.data, order) ?? {};

		if (order !== this.order) {
			this.order = order;
			this.sorted = sortedRows(this.data, order);
			this.box.scrollTop = 0;
		}
		this.headings.forEach((heading, position) => {
			const direction = ascends ? 'ascending' : 'descending';

			heading.ariaSort = this.columns[position].key === column?.key ? direction : null;
		});
		this.rows = this.sorted.filter(passes);
		this.drawRows(true);
	}

	/** Marks the row, or none. A new one is brought into sight. */
	choose(row) {
		const isNew = row !== this.chosen;

		this.chosen = row;
		if (isNew)
			this.reveal(row);
		this.drawRows(true);
	}

	reveal(row) {
		const place = this.rows.indexOf(row);

		if (place >= 0)
			reveal(this.box, (place + 1) * ROW_PIXELS, ROW_PIXELS, ROW_PIXELS);
	}

	rowElement(row, place) {
		return element('tr', {
			'id': `${this.id}-${place}`,
			'aria-rowindex': place + 2,
			'aria-selected': row === this.chosen || null,
			'onclick': this.options.onChoose && (() => this.options.onChoose(row)),
		}, this.columns.map(column => cellElement(row[column.index], column)));
	}

	drawRows(isStale = false) {
		const count = this.rows.length;
		const blockAt = pixels => Math.floor(pixels / ROW_PIXELS / BLOCK_ROWS);
		const top = Math.min(this.box.scrollTop, count * ROW_PIXELS);
		const first = this.isPrinted ? 0 : Math.max(blockAt(top) - 1, 0) * BLOCK_ROWS;
		const end = this.isPrinted ? count : Math.min((blockAt(top + innerHeight) + 1) * BLOCK_ROWS, count);
		const gap = rows => rows > 0 && element('tr.gap', { 'style': `height: ${rows * ROW_PIXELS}px`, 'aria-hidden': true });

		if (!isStale && first === this.first && end === this.end)
			return;
		Object.assign(this, { first, end });
		fill(this.body, [
			gap(first),
			this.rows.slice(first, end).map((row, index) => this.rowElement(row, first + index)),
			gap(count - end),
		]);
		this.grid.ariaRowCount = count + 1;
		this.grid.setAttribute('aria-activedescendant', this.body.querySelector('[aria-selected]')?.id ?? '');
	}

	/** For readers who cannot point at a heading: those on a phone, a keyboard or paper. */
	legendElement() {
		const marks = Object.entries(MARK_WORDS).filter(([mark]) =>
			this.data.rows.some(row => this.columns.some(({ index }) => markOf(row[index]) === mark)));
		const entries = [...this.columns.map(({ heading, explanation }) => [heading, explanation]), ...marks];

		return element('details.legend', {}, element('summary', {}, 'What the columns mean'),
			element('dl', {}, entries.flatMap(([term, words]) => [element('dt', {}, term), element('dd', {}, words)])));
	}
}

/** Paper gets every row. */
export function prepareTablesForPaper(isPrinted) {
	for (const box of document.querySelectorAll('.scroll')) {
		const table = tablesByBox.get(box);

		if (table) {
			table.isPrinted = isPrinted;
			table.drawRows(true);
		}
	}
}

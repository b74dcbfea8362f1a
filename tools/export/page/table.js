// A sortable table that makes its rows only as they are scrolled to.

const ROWS_AT_A_TIME = 100;
const CODE_COLUMNS = ['address', 'assembly'];
const collator = new Intl.Collator('en', { numeric: true });

function compareValues(left, right) {
	if (typeof left === 'string' || typeof right === 'string')
		return collator.compare(left, right);
	return left - right;
}

class Table {
	/** Each row has `cells`. With `onChoose`, a row can be chosen by mouse or keyboard. */
	constructor(box, columns, rows, onChoose) {
		Object.assign(this, { box, rows, onChoose, showsExtras: false, filter: () => true });
		this.columns = columns
			.map((column, index) => ({ ...column, index, key: valueOf(column.key) }))
			.filter(({ index }) => !rows.length || rows.some(row => (valueOf(row.cells[index]) ?? '') !== ''));
		box.onscroll = () => {
			if (box.scrollHeight - box.scrollTop < 3 * box.clientHeight)
				this.addRows();
		};
	}

	/** Numbers go from large to small and names from A to Z, or the other way the second time. */
	sortBy(column) {
		this.direction = column === this.sorted ? -this.direction : column.style === 'text' ? 1 : -1;
		this.sorted = column;
		this.rows = [...this.rows].sort((leftRow, rightRow) => {
			const left = valueOf(leftRow.cells[column.index]);
			const right = valueOf(rightRow.cells[column.index]);

			if (left === null || right === null)
				return (left === null) - (right === null);
			return this.direction * compareValues(left, right);
		});
		this.draw();
	}

	draw() {
		this.shownColumns = this.columns.filter(column => this.showsExtras || !column.isExtra);
		this.shownRows = this.rows.filter(this.filter);
		this.body = element('tbody');
		this.box.replaceChildren(element('table', {},
			element('thead', {}, element('tr', {}, ...this.shownColumns.map(this.heading, this))),
			this.body));
		this.box.scrollTop = 0;
		this.addRows();
	}

	heading(column, position) {
		const onclick = () => {
			this.sortBy(column);
			this.box.querySelectorAll('th button')[position].focus();
		};
		const heading = element('th', { className: column.style },
			element('button', { onclick }, valueOf(column.heading)));

		if (column === this.sorted)
			heading.ariaSort = this.direction > 0 ? 'ascending' : 'descending';
		return heading;
	}

	addRows() {
		const first = this.body.children.length;

		for (const row of this.shownRows.slice(first, first + ROWS_AT_A_TIME)) {
			const line = element('tr', {},
				...this.shownColumns.map(column => this.cell(row.cells[column.index], column)));

			line.classList.toggle('chosen', row === this.chosen);
			if (this.onChoose)
				this.makeChoosable(line, row);
			this.body.append(line);
		}
	}

	makeChoosable(line, row) {
		line.tabIndex = 0;
		line.onclick = () => this.choose(row);
		line.onkeydown = event => {
			const target = { Enter: line, ArrowDown: line.nextSibling, ArrowUp: line.previousSibling }[event.key];

			if (target) {
				event.preventDefault();
				target.focus();
				target.click();
			}
		};
	}

	cell(cell, column) {
		const value = valueOf(cell);
		const made = element('td', {
			className: CODE_COLUMNS.includes(column.key) ? 'code' : column.style,
			title: value ?? '',
		}, element('bdi', {}, cellText(cell, column.style)));

		made.classList.toggle('marked', value === null || Boolean(cell.m));
		made.classList.toggle('keeps-end', column.key === 'site');
		if (column.key === 'percent') {
			made.classList.add('share');
			made.style.setProperty('--fill', `${Math.min(value, 100)}%`);
		}
		return made;
	}

	choose(row) {
		this.chosen = row;
		this.body.querySelector('.chosen')?.classList.remove('chosen');
		this.body.children[this.shownRows.indexOf(row)]?.classList.add('chosen');
		this.onChoose(row);
	}
}


// The frame of the pane that describes the selected function, and the parts that fill it.
import { markOf } from './data.js';
import { byId, element, fill } from './dom.js';
import { describeColumn, MARK_WORDS } from './glossary.js';
import { nameElement } from './names.js';
import { cellText } from './numbers.js';
import { change, selectedSubject, selecting } from './state.js';

export function paneSection(title, ...children) {
	return element('section', { 'aria-label': title }, element('h3', {}, title), ...children);
}

/** Some cells of a row, in large type. */
export function figuresElement(kind, data, row, keys) {
	return element('dl.figures', {}, keys.map(key => {
		const column = data.column(key);
		const { heading, explanation } = describeColumn(kind, column);
		const cell = row[column.index];

		return element('div', { title: `${explanation} ${MARK_WORDS[markOf(cell)] ?? ''}` },
			element('dt', {}, heading), element('dd', {}, cellText(cell, column.style)));
	}));
}

/** In a narrow window the pane covers the page, so there it opens only for the reader's own choice. */
function coversPage() {
	return byId('pane-close').offsetWidth > 0;
}

export function closePane() {
	if (byId('pane').contains(document.activeElement))
		byId('functions').querySelector('table').focus({ preventScroll: true });
	if (coversPage())
		change(selecting(null));
}

export function isPaneInTheWay() {
	return coversPage() || byId('pane').contains(document.activeElement);
}

export function showWhetherPaneIsOpen() {
	document.body.classList.toggle('has-selection', selectedSubject() !== null);
}

/** What the reader has just chosen stays in sight. */
export function scrollClearOfPane() {
	const chosen = document.activeElement.closest('main') &&
		document.getElementById(document.activeElement.getAttribute('aria-activedescendant'));
	const end = coversPage() ? byId('pane').getBoundingClientRect().top : innerHeight;

	if (chosen) {
		const { top, bottom } = chosen.getBoundingClientRect();

		scrollBy(0, Math.max(bottom - end, 0) + Math.min(top - byId('controls').getBoundingClientRect().bottom, 0));
	}
}

export function fillPane(subject, remark, parts) {
	const name = subject?.name ?? 'No function';

	if (byId('pane-name').textContent !== name)
		byId('pane').scrollTop = 0;
	fill(byId('pane-name'), [nameElement(name)]);
	byId('pane-whole-name').textContent = name;
	byId('pane-remark').textContent = remark;
	fill(byId('pane-parts'), parts);
}

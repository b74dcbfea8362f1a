// Sorts a table's rows.
import { valueOf } from './data.js';

/** Enough for any 64-bit number. */
const MOST_DIGITS = 20;

export function isText(column) {
	return ['text', 'data', 'sentence'].includes(column.style);
}

/** A number, text that sorts by its letters, or null for an empty cell. */
function sortKeyOf(cell, column) {
	const value = valueOf(cell);

	if (typeof value !== 'string')
		return value === null ? null : Number(value);
	// A change is a percentage or, if it is large, a factor.
	if (!isText(column) && /^[-+×]?[\d,.]+(e\+\d+)?(%|$| →)/.test(value))
		return value.startsWith('×') ? 100 * (parseFloat(value.slice(1)) - 1) : parseFloat(value.replaceAll(',', ''));
	if (!isText(column) && value === '-')
		return null;

	// Padded, decimal and hexadecimal numbers are in order too.
	return value.toLowerCase().replace(/(?<=0x)[\da-f]+|\d+/g, digits => digits.padStart(MOST_DIGITS, '0')) || null;
}

function compareKeys(left, right) {
	if (typeof left !== typeof right)
		return typeof left === 'number' ? -1 : 1;
	return (left > right) - (left < right);
}

/** An order is a column's key, with a - before it for the reverse. */
export function parseOrder(data, order) {
	const column = data.column(order.replace(/^-/, ''));

	// Figures go from large to small, and names, addresses and times from the first to the last.
	return column && { column, ascends: (isText(column) || column.style === 'plain') !== order.startsWith('-') };
}

/** A heading's clicks go round: its order, the reverse, and the order that the rows came in. */
export function nextOrder(order, key) {
	if (order === key)
		return `-${key}`;
	return order === `-${key}` ? '' : key;
}

/** Empty cells come last in either direction. */
export function sortedRows(data, order) {
	const { column, ascends } = parseOrder(data, order) ?? {};

	if (!column)
		return data.rows;
	return data.rows
		.map(row => ({ row, key: sortKeyOf(row[column.index], column) }))
		.sort((left, right) => (left.key === null) - (right.key === null) ||
			(ascends ? 1 : -1) * compareKeys(left.key, right.key))
		.map(({ row }) => row);
}

// Numbers as text, in the styles of table/table.h.
import { markOf, valueOf } from './data.js';
import { state } from './state.js';

function numberFormat(options) {
	return new Intl.NumberFormat('en-US', options).format;
}

const ABBREVIATED_FROM = 99999.5;
const FRACTION_BELOW = 99.95;
const ROUNDS_UP = 0.9995;
const TIME_UNITS = [[1e9, 's'], [1e6, 'ms'], [1e3, 'µs']];
const ONE_DECIMAL = { minimumFractionDigits: 1, maximumFractionDigits: 1 };
const tenths = numberFormat(ONE_DECIMAL);
const threeDigits = numberFormat({ maximumSignificantDigits: 3 });
const justThreeDigits = numberFormat({ minimumSignificantDigits: 3, maximumSignificantDigits: 3 });
const compact = numberFormat({ notation: 'compact', ...ONE_DECIMAL });

export const whole = numberFormat({ maximumFractionDigits: 0 });

function amount(number) {
	if (Math.abs(number) < ABBREVIATED_FROM)
		return whole(number);
	return compact(number).replace('K', 'k').replace('B', 'G');
}

function time(ns) {
	const [scale, name] = TIME_UNITS.find(([least]) => ns >= ROUNDS_UP * least) ?? [];

	return scale ? `${justThreeDigits(ns / scale)} ${name}` : `${whole(ns)} ns`;
}

function duration(number) {
	return state.unit === 'ns' ? time(number) : amount(number);
}

const STYLES = {
	count: whole,
	amount,
	duration,
	mean: number => number < FRACTION_BELOW ? tenths(number) + (state.unit === 'ns' ? ' ns' : '') : duration(number),
	ns: time,
	percent: tenths,
	ratio: number => number < FRACTION_BELOW ? threeDigits(number) : amount(number),
};

export function cellText(cell, style) {
	const value = valueOf(cell);

	if (typeof value === 'number')
		return markOf(cell) + (STYLES[style] ?? String)(value);
	if (typeof value === 'boolean')
		return value ? 'yes' : 'no';
	return value ?? '–';
}

/** For a sentence, in which a duration needs its unit. */
export function cellWords(cell, style) {
	const lacksUnit = ['duration', 'mean'].includes(style) && state.unit !== 'ns' && cell !== null;

	return cellText(cell, style) + (lacksUnit ? ` ${state.unit}` : '');
}

/** Times name their own unit. */
export function inUnit() {
	return state.unit === 'ns' ? '' : ` in ${state.unit}`;
}

export function unitRemark() {
	return inUnit() && `durations${inUnit()}`;
}

export function percentWords(part, all) {
	return `${tenths(all ? 100 * part / all : 0)}%`;
}

export function counted(count, noun) {
	return `${whole(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** Joins those that are there. */
export function listed(...items) {
	return items.filter(Boolean).join(' · ');
}

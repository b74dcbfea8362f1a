// The data that html_page.c wrote, and its cells as text. Names reach the page only as text nodes.

const data = JSON.parse(document.getElementById('data').textContent);

/** A cell's text, number, boolean or null. */
function valueOf(cell) {
	if (cell === null || typeof cell !== 'object')
		return cell;
	return 't' in cell ? data.texts[cell.t] : cell.n;
}

const unit = valueOf(data.unit);

function numberFormat(options) {
	return new Intl.NumberFormat('en-US', options).format;
}

const ABBREVIATED_FROM = 99999.5;
const FRACTION_BELOW = 99.95;
const ONE_DECIMAL = { minimumFractionDigits: 1, maximumFractionDigits: 1 };
const whole = numberFormat({ maximumFractionDigits: 0 });
const tenths = numberFormat(ONE_DECIMAL);
const threeDigits = numberFormat({ maximumSignificantDigits: 3 });
const compact = numberFormat({ notation: 'compact', ...ONE_DECIMAL });

function amount(number) {
	if (Math.abs(number) < ABBREVIATED_FROM)
		return whole(number);
	return compact(number).replace('K', 'k').replace('B', 'G');
}

function time(ns) {
	const [scale, name] = [[1e9, 's'], [1e6, 'ms'], [1e3, 'µs']].find(([least]) => ns >= least) ??
		[1, 'ns'];
	return `${threeDigits(ns / scale)} ${name}`;
}

const styles = {
	text: String,
	plain: String,
	count: whole,
	amount,
	duration: unit === 'ns' ? time : amount,
	mean: number => unit === 'ns' ? time(number) : number < FRACTION_BELOW ? tenths(number) : amount(number),
	ns: time,
	percent: tenths,
	ratio: number => number < FRACTION_BELOW ? threeDigits(number) : amount(number),
};

function cellText(cell, style) {
	const value = valueOf(cell);

	if (typeof value === 'number')
		return (cell.m ?? '') + styles[style](value);
	if (typeof value === 'boolean')
		return value ? 'yes' : 'no';
	return value ?? '–';
}

function durationText(number) {
	return unit === 'ns' ? time(number) : `${amount(number)} ${unit}`;
}

function counted(count, noun) {
	return `${whole(count)} ${noun}${count === 1 ? '' : 's'}`;
}

function byId(id) {
	return document.getElementById(id);
}

function element(tag, properties, ...children) {
	const made = Object.assign(document.createElement(tag), properties);

	made.append(...children);
	return made;
}


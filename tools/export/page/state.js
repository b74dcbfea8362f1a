// What the reader has chosen. It lives in the address, so that a reload or a link restores it.
import { about, hasChunk } from './data.js';

/** Browsers refuse to rewrite the address as often as a held key repeats. */
const ADDRESS_DELAY_MS = 100;

export const UNITS = ['cycles', 'ns', 'ticks'].filter(hasChunk);

const USUAL_STATE = {
	unit: about.unit,
	scope: 'all',
	function: '', // At most one of these two names the selection.
	region: '',
	call: '1',
	stack: '1',
	search: '',
	sort: '',
	columns: '',
	width: 'time',
	zoom: '0',
};

export const state = {};
let onChange;
let addressTimer = null;

function readAddress() {
	const given = new URLSearchParams(location.hash.slice(1));

	for (const [key, usual] of Object.entries(USUAL_STATE))
		state[key] = given.get(key) ?? usual;
	if (!UNITS.includes(state.unit))
		state.unit = USUAL_STATE.unit;
}

function writeAddress() {
	const unusual = Object.entries(state).filter(([key, value]) => value !== USUAL_STATE[key]);

	addressTimer = null;
	history.replaceState(null, '', `#${new URLSearchParams(unusual)}`);
}

/** A value of null goes back to the usual one. */
export function change(changes) {
	for (const [key, value] of Object.entries(changes))
		state[key] = String(value ?? USUAL_STATE[key]);
	addressTimer = addressTimer ?? setTimeout(writeAddress, ADDRESS_DELAY_MS);
	return onChange();
}

/** Calls `show` now and after each change. */
export function watchState(show) {
	onChange = show;
	window.onhashchange = () => {
		readAddress();
		show();
	};
	readAddress();
	return show();
}

/** A subject is what can be selected: { name, isRegion }. */
export function selectedSubject() {
	const name = state.function || state.region;

	return name ? { name, isRegion: !state.function } : null;
}

export function isSameSubject(left, right) {
	return left.name === right?.name && left.isRegion === right.isRegion;
}

/** The changes that select the subject, or with null nothing. */
export function selecting(subject) {
	return {
		function: subject && !subject.isRegion ? subject.name : null,
		region: subject?.isRegion ? subject.name : null,
		call: null,
		stack: null,
	};
}

/** Returns the test of whether a name has all the words of the search. */
export function searchTest() {
	const words = state.search.toLowerCase().split(/\s+/).filter(Boolean);

	return name => words.every(word => name.toLowerCase().includes(word));
}

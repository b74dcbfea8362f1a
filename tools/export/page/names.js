// Shows a name so that, where it does not fit, it loses its middle and keeps what tells it apart.
import { element } from './dom.js';

const LEAST_PART_LETTERS = 3;
const LEAST_STRING_LETTERS = 8;

/** Its namespaces and classes, the function's own name with its ::, and its arguments. */
function partsOf(name) {
	let depth = 0;
	let start = 0;

	for (const { 0: token, index } of name.matchAll(/::|->|[<>()[\]{}]|\boperator\b/g)) {
		if (token === 'operator' && !depth)
			break;
		if (token === '::' && !depth)
			start = index;
		depth += '<([{'.includes(token) - '>)]}'.includes(token);
	}

	const [own] = /^(::)?(operator\W[^(]*|[^<(]*)/.exec(name.slice(start));

	return [name.slice(0, start), own, name.slice(start + own.length)];
}

function withoutTemplateArguments(text) {
	const inner = /<[^<>]*>/g;
	let shorter = text;

	while (shorter.search(inner) >= 0)
		shorter = shorter.replace(inner, '\0');
	return shorter.replaceAll('\0', '<…>');
}

/** Of the letters that are kept, this share comes from the start. */
function cut(text, room, startShare) {
	const letters = [...text];
	const kept = Math.max(room - 1, 0);
	const fromStart = Math.ceil(kept * startShare);

	if (letters.length <= room)
		return text;
	return [...letters.slice(0, fromStart), '…', ...letters.slice(letters.length - kept + fromStart)].join('');
}

/** Recorded strings are often paths, which differ at their ends. */
function withShortStrings(name, room) {
	let excess = [...name].length - room;

	return name.replace(/(?<=[( ]")([^"\\]|\\.)*(?=")/g, text => {
		const { length } = [...text];
		const kept = Math.min(Math.max(length - excess, LEAST_STRING_LETTERS), length);

		excess -= length - kept;
		return cut(text, kept, 0);
	});
}

/**
 * The lines that draw a tree stay, as does an instruction's mnemonic, and then the function's own
 * name. The rest share what is left.
 */
function shorten(wholeName, room) {
	const name = withShortStrings(wholeName, room);
	const [lines] = /^ +[a-z][\w.]* |^[│├└ ]*/.exec(name);
	const [wholeScope, own, rest] = partsOf(name.slice(lines.length));
	const scope = withoutTemplateArguments(wholeScope);
	const left = room - lines.length - own.length;

	if (left < LEAST_PART_LETTERS)
		return lines + cut(own.replace(/^::/, '') + (rest && '…'), room - lines.length, 1 / 2).replace('……', '…');

	const shortScope = cut(scope, Math.max(left - rest.length, Math.ceil(left / 2)), 0);

	return lines + shortScope + own + cut(rest, left - shortScope.length, 1 / 2);
}

/** The whole name stays in the page, to be found, copied and read out. The short one is drawn over it. */
const fitter = new ResizeObserver(entries => {
	const sizes = entries.map(({ target }) => [target, target.clientWidth / target.scrollWidth]);

	for (const [target, shareThatFits] of sizes) {
		const name = target.textContent;

		if (shareThatFits < 1)
			target.dataset.short = shorten(name, Math.floor([...name].length * shareThatFits));
		else
			delete target.dataset.short;
		if (!target.isConnected)
			fitter.unobserve(target);
	}
});

export function nameElement(name) {
	const made = element('span.name', {}, name);

	fitter.observe(made);
	return made;
}

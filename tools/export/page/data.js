// Reads the chunks that html/page.c wrote.
import { byId } from './dom.js';

const CHUNKS_KEPT = 16;

async function unpack(name) {
	const { type, textContent } = byId(`data/${name}`);

	if (type === 'application/json')
		return JSON.parse(textContent);

	const letters = atob(textContent);
	const bytes = new Uint8Array(letters.length);

	for (let i = 0; i < letters.length; i++)
		bytes[i] = letters.charCodeAt(i);
	return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream('gzip'))).json();
}

const [texts, layouts] = await Promise.all([unpack('texts'), unpack('layouts')]);

/** A cell's text, number, boolean or null. */
export function valueOf(cell) {
	if (typeof cell === 'string')
		return texts[cell];
	return Array.isArray(cell) ? cell[1] : cell;
}

/** The sign that says that a number is not exact, or ''. */
export function markOf(cell) {
	return Array.isArray(cell) ? cell[0] : '';
}

/** One table. Each row is a list of cells. */
class Rows {
	constructor(layout, rows) {
		const [key, ...columns] = layouts[layout].split(' ');

		this.key = texts[key];
		this.rows = rows;
		this.columns = columns.map((column, index) => {
			const [columnKey, heading, style] = column.split(',').map(valueOf);

			return { index, key: columnKey, heading, style };
		});
		this.columnsByKey = new Map(this.columns.map(column => [column.key, column]));
	}

	/** Takes on columns that column() finds, before any of its own, but that are never shown. */
	addUnseen({ columns, rows }) {
		for (const column of columns)
			this.columnsByKey.set(column.key, { ...column, index: this.columns.length + column.index });
		this.rows.forEach((row, place) => row.push(...rows[place]));
	}

	column(key) {
		return this.columnsByKey.get(key);
	}

	/** It is undefined if there is no such column. */
	value(row, key) {
		return valueOf(row[this.column(key)?.index]);
	}
}

/** What was printed into one chunk or section. */
class Section {
	constructor(key, blocks) {
		const ofKind = kind => blocks.filter(block => block[0] === kind);

		this.key = key;
		this.lines = ofKind('line').map(block => texts[block[1]]);
		this.fields = Object.fromEntries(ofKind('field').map(block => [texts[block[1]], valueOf(block[2])]));
		this.tables = ofKind('table').map(block => new Rows(block[1], block.slice(2)));
		this.sections = ofKind('section').map(block => new Section(texts[block[1]], block.slice(2)));
		this.tables.forEach((table, place) => table.key === 'subjects' && this.tables[place - 1].addUnseen(table));
	}

	table(key) {
		return this.tables.find(table => table.key === key);
	}

	section(key) {
		return this.sections.find(section => section.key === key);
	}

	linesOf(key) {
		return this.section(key)?.lines ?? [];
	}
}

const recentChunks = new Map();

export function hasChunk(name) {
	return byId(`data/${name}`) !== null;
}

/** Promises a section, or null if the page has no such chunk. */
export function chunk(name) {
	const section = recentChunks.get(name) ??
		(hasChunk(name) ? unpack(name).then(blocks => new Section(name, blocks)) : Promise.resolve(null));

	recentChunks.delete(name);
	recentChunks.set(name, section);
	if (recentChunks.size > CHUNKS_KEPT)
		recentChunks.delete(recentChunks.keys().next().value);
	return section;
}

export const about = (await chunk('page')).fields;

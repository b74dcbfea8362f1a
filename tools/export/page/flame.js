// The flame graph, outermost calls on top. Only frames wide enough to see become elements.
import { markOf, valueOf } from './data.js';
import { byId, cssShare, element, fill, keyHandler, reveal } from './dom.js';
import { nameElement } from './names.js';
import { cellWords, counted, listed, percentWords } from './numbers.js';
import { change, isSameSubject, searchTest, selecting, state } from './state.js';

/** As --frame-height, with its gap. */
const FRAME_PIXELS = 21;
const LEAST_FRAME_PIXELS = 2;
const LEAST_LABEL_PIXELS = 30;
const HUES = { least: 14, count: 30 };
/** The columns before those of the measures. */
const FRAME_FIELDS = 4;

function readFrames(data) {
	const open = [];

	return data.rows.map((row, index) => {
		const [depth, name, kind, calls] = row.map(valueOf);
		const parent = open[depth - 1];

		open[depth] = { row, index, depth, name, kind, isRegion: kind === 'region', calls, parent, children: [] };
		parent?.children.push(open[depth]);
		return open[depth];
	});
}

function measureWords(key) {
	return key === 'value' ? 'sum of values' : key;
}

function hueOf(name) {
	let hash = 0;

	for (let i = 0; i < name.length; i++)
		hash = (hash * 31 + name.charCodeAt(i)) % 9973;
	return HUES.least + hash % HUES.count;
}

function isWithin(frame, outer) {
	while (frame.depth > outer.depth)
		frame = frame.parent;
	return frame === outer;
}

export class Flame {
	constructor() {
		this.graph = byId('flame');
		this.graph.onmouseleave = () => this.describe(null);
		this.graph.onkeydown = keyHandler({
			ArrowUp: () => this.moveTo(this.cursor.parent),
			ArrowDown: () => this.moveTo(this.drawn.find(frame => frame.parent === this.cursor)),
			ArrowLeft: () => this.moveAlong(-1),
			ArrowRight: () => this.moveAlong(1),
			Enter: () => change({ zoom: this.cursor.index }),
		});
		byId('flame-measure').onchange = event => change({ width: event.target.value });
		byId('flame-reset').onclick = () => {
			this.graph.focus();
			change({ zoom: null });
		};
		new ResizeObserver(() => this.frames && this.graph.clientWidth !== this.pixels &&
			requestAnimationFrame(() => this.draw())).observe(this.graph);
	}

	/** The subject is the selected function, or null. */
	show(sheet, subject) {
		const data = sheet.table('frames');
		const measures = data.columns.slice(FRAME_FIELDS);
		const isNew = data !== this.data || !subject || !isSameSubject(subject, this.subject);

		if (data !== this.data) {
			Object.assign(this, { data, frames: readFrames(data), runTime: sheet.fields.run_time, cursor: null });
			byId('flame-stacks').hidden = !this.frames.some(frame => frame.kind === 'caller');
			fill(byId('flame-measure'), measures.map(({ key }) => element('option', { value: key }, measureWords(key))));
		}
		this.subject = subject;
		this.measure = measures.find(({ key }) => key === state.width) ?? measures[0];
		this.zoomed = this.frames[Number(state.zoom)] ?? this.frames[0];
		this.marked = this.framesOf(subject);
		if (!this.cursor || isNew && !this.marked.includes(this.cursor))
			this.cursor = this.widestMarked() ?? this.zoomed;
		byId('flame-card').hidden = this.frames.length === 1;
		byId('flame-measure').value = this.measure.key;
		byId('flame-reset').hidden = !this.zoomed.parent;
		this.draw();
		if (isNew)
			this.revealCursor();
	}

	framesOf(subject) {
		return this.frames.filter(frame => frame.kind !== 'group' && isSameSubject(frame, subject));
	}

	isInZoom(frame) {
		return isWithin(frame, this.zoomed) || isWithin(this.zoomed, frame);
	}

	/** The zoom that keeps a function in sight: the present one if it can. */
	zoomFor(subject) {
		return this.framesOf(subject).some(frame => this.isInZoom(frame)) ? state.zoom : null;
	}

	widestMarked() {
		return this.marked.filter(frame => this.isInZoom(frame))
			.reduce((widest, frame) => widest && this.weight(widest) >= this.weight(frame) ? widest : frame, null);
	}

	weight(frame) {
		return valueOf(frame.row[this.measure.index]);
	}

	revealCursor() {
		reveal(this.graph.parentNode, this.cursor.depth * FRAME_PIXELS, FRAME_PIXELS);
	}

	async moveTo(frame, changes = {}) {
		if (!frame)
			return;
		this.cursor = frame;
		await change({ ...frame.kind !== 'group' && selecting(frame), ...changes });
		this.revealCursor();
		this.describe(frame);
	}

	moveAlong(step) {
		const level = this.drawn.filter(frame => frame.depth === this.cursor.depth);

		return this.moveTo(level[level.indexOf(this.cursor) + step]);
	}

	/** Each share names what it is a share of. */
	shareWords(cell) {
		const { key, style } = this.measure;
		const weight = valueOf(cell);
		const ofRecorded = percentWords(weight, this.weight(this.frames[0]));

		if (key !== 'time')
			return listed(`${measureWords(key)}: ${cellWords(cell, style)}`, `${ofRecorded} of all that was recorded`);
		return listed(cellWords(cell, style), `${ofRecorded} of the time in recorded calls`,
			`${markOf(cell)}${percentWords(weight, this.runTime)} of the run`);
	}

	frameWords(frame) {
		return listed(this.shareWords(frame.row[this.measure.index]),
			frame.calls && this.measure.key !== 'calls' && `${counted(frame.calls, 'call')} here`);
	}

	/** Time inside a recursion counts once. */
	subjectWords() {
		let outermost = null;
		let weight = 0;
		let mark = '';

		for (const frame of this.marked) {
			if (!outermost || !isWithin(frame, outermost)) {
				outermost = frame;
				weight += this.weight(frame);
				mark = mark || markOf(frame.row[this.measure.index]);
			}
		}
		if (this.marked.length === 1)
			return this.frameWords(outermost);
		if (!outermost)
			return 'not in this graph';
		return listed(this.shareWords([mark, weight]), `in ${counted(this.marked.length, 'place')}`);
	}

	/** A frame, or with null the selected function. */
	describe(frame) {
		const name = (frame ?? this.subject)?.name;

		fill(byId('flame-status'), name ?
			[nameElement(name), element('span', {}, frame ? this.frameWords(frame) : this.subjectWords())] : []);
	}

	frameElement(frame, left, width, isFound) {
		const made = element('div', {
			'id': `frame${frame.index}`,
			'role': 'treeitem',
			'title': frame.name,
			'aria-level': frame.depth + 1,
			'aria-selected': frame.kind !== 'group' && isSameSubject(frame, this.subject),
			'style': `left: min(${cssShare(left)}, 100% - ${LEAST_FRAME_PIXELS}px); width: ${cssShare(width)};` +
				`top: ${frame.depth * FRAME_PIXELS}px; --hue: ${hueOf(frame.name)}`,
			'onmouseenter': () => this.describe(frame),
			'onclick': () => this.moveTo(frame, { zoom: frame.index }),
		}, width * this.pixels >= LEAST_LABEL_PIXELS && nameElement(frame.name));

		made.classList.add(frame.kind);
		made.classList.toggle('dimmed', frame.depth < this.zoomed.depth || !isFound(frame.name));
		made.classList.toggle('cursor', frame === this.cursor);
		return made;
	}

	/** Functions go widest first, while threads and ranks keep their order. */
	ordered(frames) {
		return frames[0]?.kind === 'group' ? frames : [...frames].sort((left, right) => this.weight(right) - this.weight(left));
	}

	/** Returns [frame, left, width] for each to draw. The cursor is one of them, however narrow. */
	layOut() {
		const placed = [];
		const pending = [[this.zoomed, 0, 1]];
		const towardsCursor = new Set();

		for (let frame = this.cursor; frame; frame = frame.parent)
			towardsCursor.add(frame);
		for (let outer = this.zoomed.parent; outer; outer = outer.parent)
			placed.unshift([outer, 0, 1]);
		for (const [frame, start, ownWidth] of pending) {
			let left = start;

			placed.push([frame, start, ownWidth]);
			for (const child of this.ordered(frame.children)) {
				const width = this.weight(child) / (this.weight(this.zoomed) || 1);

				if (width * this.pixels >= LEAST_FRAME_PIXELS || towardsCursor.has(child))
					pending.push([child, left, width]);
				left += width;
			}
		}
		return placed;
	}

	draw() {
		this.pixels = this.graph.clientWidth;

		const placed = this.layOut();
		const isFound = searchTest();

		this.drawn = placed.map(([frame]) => frame);
		if (!this.drawn.includes(this.cursor))
			this.cursor = this.zoomed;
		this.graph.style.height = `${(this.drawn.at(-1).depth + 1) * FRAME_PIXELS}px`;
		this.graph.setAttribute('aria-activedescendant', `frame${this.cursor.index}`);
		fill(this.graph, placed.map(([frame, left, width]) => this.frameElement(frame, left, width, isFound)));
		this.describe(null);
	}
}

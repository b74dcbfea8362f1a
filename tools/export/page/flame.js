// The flame graph, outermost calls on top. Only frames wide enough to see become elements.

const FRAME_PIXELS = 21;
const LEAST_FRAME_SHARE = 0.002;
const LEAST_LABEL_SHARE = 0.02;
const HUES = { least: 12, count: 34 };
const FLAME_HINT = 'Click a frame to zoom in.';

function treeOf(nodes) {
	const open = [];

	for (const [depth, name, calls, ...totals] of nodes) {
		open[depth] = { depth, name: valueOf(name), calls, totals, parent: open[depth - 1], children: [] };
		open[depth].parent?.children.push(open[depth]);
	}
	return open[0];
}

function hueOf(name) {
	return HUES.least + [...name].reduce((hash, letter) => (hash * 31 + letter.codePointAt(0)) % 9973, 0) % HUES.count;
}

class Flame {
	constructor(onChoose) {
		Object.assign(this, { onChoose, root: treeOf(data.nodes), measure: 0, matches: () => true });
		byId('flame-card').hidden = !this.root.children.length;
		byId('flame-measure').append(...data.measures.map(({ heading }) => element('option', {}, valueOf(heading))));
		byId('flame-measure').onchange = event => {
			this.measure = event.target.selectedIndex;
			this.draw();
		};
		byId('flame-reset').onclick = () => this.zoom(this.root);
		byId('flame').onmouseleave = () => this.say(FLAME_HINT);
		this.say(FLAME_HINT);
		this.zoom(this.root);
	}

	say(text) {
		byId('flame-status').textContent = text;
	}

	zoom(node) {
		this.focus = node;
		byId('flame-reset').hidden = node === this.root;
		this.draw();
	}

	weight(node) {
		return node.totals[this.measure];
	}

	describe(node) {
		const weight = this.weight(node);
		const { heading, style } = data.measures[this.measure];

		return [
			style === 'duration' ? durationText(weight) : `${styles[style](weight)} ${valueOf(heading)} in all`,
			`${tenths(100 * weight / (this.weight(this.root) || 1))}%`,
			node.calls !== null && counted(node.calls, 'call'),
			node.name,
		].filter(Boolean).join(' · ');
	}

	frame(node, left, width) {
		const made = element('div', { title: node.name }, width >= LEAST_LABEL_SHARE ? node.name : '');

		made.style.cssText = `left: ${100 * left}%; width: ${100 * width}%;` +
			`top: ${node.depth * FRAME_PIXELS}px; --hue: ${hueOf(node.name)}`;
		made.classList.toggle('outer', node.calls === null || node.depth < this.focus.depth);
		made.classList.toggle('unmatched', node.calls !== null && !this.matches(node.name));
		made.onmouseenter = () => this.say(this.describe(node));
		made.onclick = () => {
			this.zoom(node);
			this.onChoose(node.name);
		};
		return made;
	}

	draw() {
		const frames = document.createDocumentFragment();
		const pending = [{ node: this.focus, left: 0, width: 1 }];
		let deepest = 0;

		for (let outer = this.focus.parent; outer; outer = outer.parent)
			frames.append(this.frame(outer, 0, 1));
		while (pending.length) {
			let { node, left, width } = pending.pop();

			frames.append(this.frame(node, left, width));
			deepest = Math.max(deepest, node.depth);
			for (const child of this.ordered(node.children)) {
				width = this.weight(child) / (this.weight(this.focus) || 1);
				if (width >= LEAST_FRAME_SHARE)
					pending.push({ node: child, left, width });
				left += width;
			}
		}
		byId('flame').style.height = `${(deepest + 1) * FRAME_PIXELS}px`;
		byId('flame').replaceChildren(frames);
	}

	/** Functions go widest first, while threads and ranks keep their order. */
	ordered(nodes) {
		if (nodes[0]?.calls === null)
			return nodes;
		return [...nodes].sort((left, right) => this.weight(right) - this.weight(left));
	}
}


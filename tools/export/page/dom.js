// Makes elements. Text reaches the page only as text nodes and attributes, never as markup.

export function byId(id) {
	return document.getElementById(id);
}

/** The tag may be followed by classes, as in 'p.quiet'. Children that are null or false are left out. */
export function element(tagAndClasses, attributes, ...children) {
	const [tag, ...classes] = tagAndClasses.split('.');
	const made = ['svg', 'path'].includes(tag) ?
		document.createElementNS('http://www.w3.org/2000/svg', tag) : document.createElement(tag);

	made.classList.add(...classes);
	for (const [name, value] of Object.entries(attributes)) {
		if (typeof value === 'function')
			made[name] = value;
		else if (value !== null && value !== undefined)
			made.setAttribute(name, value);
	}
	fill(made, children);
	return made;
}

/** Takes a list, since a call cannot have as many arguments as a printed table has rows. */
export function fill(parent, children) {
	parent.replaceChildren();
	for (const child of children.flat()) {
		if (child)
			parent.append(child);
	}
}

export function paragraphs(lines) {
	return lines.map(line => element('p.quiet', {}, line));
}

/** A length for a style, from a share of the whole. */
export function cssShare(share) {
	return `${100 * share}%`;
}

/** Returns a handler of keydown. Keys with a modifier are left to the browser. */
export function keyHandler(actions) {
	return event => {
		if (!actions[event.key] || event.altKey || event.ctrlKey || event.metaKey)
			return;
		event.preventDefault();
		event.stopPropagation();
		actions[event.key]();
	};
}

export function clamp(number, least, most) {
	return Math.max(least, Math.min(number, most));
}

/** Centres a stretch of a box's content, unless it is in sight below what covers the box's top. */
export function reveal(box, top, height, covered = 0) {
	const above = box.scrollTop + covered - top;
	const below = top + height - box.scrollTop - box.clientHeight;

	if (Math.max(above, below) > height)
		box.scrollTop = top - (box.clientHeight + covered - height) / 2;
	else if (above > 0)
		box.scrollTop -= above;
	else if (below > 0)
		box.scrollTop += below;
}

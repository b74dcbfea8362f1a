// Uses a page as a reader does, with real clicks and keys, and says what is to be seen on it.
import { pathToFileURL } from 'node:url';

/** The functions that run in the page have these in scope. */
const IN_PAGE = `
	const all = selector => [...document.querySelectorAll(selector)];
	const one = (selector, text) => all(selector).find(each => text === undefined || text === null || each.textContent === text);
	const nextFrame = () => new Promise(requestAnimationFrame);
	const middleOf = target => {
		const { left, top, width, height } = target.getBoundingClientRect();

		return [Math.floor(left + Math.min(width / 2, 40)), Math.floor(top + height / 2)];
	};
	const isInSight = target => Boolean(target?.contains(document.elementFromPoint(...middleOf(target))));`;

export class Reader {
	constructor(driver) {
		this.driver = driver;
	}

	/** Runs the function in the page. */
	run(task, ...values) {
		return this.driver.evaluate(`(async () => { ${IN_PAGE} return (${task})(...${JSON.stringify(values)}); })()`);
	}

	settle() {
		return this.run(async () => {
			do
				await nextFrame();
			while (document.body.ariaBusy === 'true');
			await nextFrame();
		});
	}

	async openAddress(url) {
		await this.driver.navigate('about:blank');
		await this.driver.navigate(url);
		await this.settle();
	}

	open(path, hash = '') {
		return this.openAddress(`${pathToFileURL(path)}#${hash}`);
	}

	/** The page writes its address a moment after a change. */
	address() {
		return this.run(() => new Promise(resolve => setTimeout(() => resolve(location.href), 200)));
	}

	async click(selector, text) {
		await this.driver.clickAt(...await this.run((...sought) => {
			const target = one(...sought);

			if (!isInSight(target))
				target.scrollIntoView({ block: 'center', inline: 'nearest' });
			return middleOf(target);
		}, selector, text));
		await this.settle();
	}

	async press(...keys) {
		for (const key of keys) {
			await this.driver.press(key);
			await this.settle();
		}
	}

	/** Takes the first option that has these words. */
	async pick(selector, words) {
		await this.run((list, wanted) => {
			one(list).value = all(`${list} option`).find(option => option.text.includes(wanted)).value;
			one(list).dispatchEvent(new Event('change'));
		}, selector, words);
		await this.settle();
	}

	texts(selector) {
		return this.run(sought => all(sought).map(each => each.textContent), selector);
	}

	async text(selector) {
		return (await this.texts(selector)).join('\n');
	}

	/** Whether it is in the window, with nothing over it. */
	sees(selector, text) {
		return this.run((...sought) => isInSight(one(...sought)), selector, text);
	}

	/** The rows that the first table in there shows, as objects by heading. */
	rows(selector) {
		return this.run(sought => {
			const table = one(`${sought} table`);
			const headings = [...table.tHead.rows[0].cells].map(cell => cell.textContent);

			return [...table.tBodies[0].rows].filter(row => row.cells.length)
				.map(row => Object.fromEntries([...row.cells].map((cell, index) => [headings[index], cell.textContent])));
		}, selector);
	}
}

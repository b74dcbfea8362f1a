// The pages of `tscreport diff` and `tscprof compare`: see export_html.bats.
import assert from 'node:assert/strict';
import { assertExplainsHeadings, assertHas, assertShows, tscreportJson } from './expected.mjs';

export default {
	async 'a diff has its figures and verdicts in either unit'(reader) {
		await reader.open('diff.html');
		for (const unit of ['cycles', 'ns']) {
			const { functions } = tscreportJson('diff', 'base.bin', 'new.bin', `--unit=${unit}`);

			await reader.click(`#units [value=${unit}]`);

			const rows = await reader.rows('#functions');

			assert.deepEqual(rows.map(row => row.FUNCTION), functions.map(({ name }) => name.replace('\n', '\\x0a')));
			rows.forEach((row, index) => {
				assertHas(row.VERDICT, functions[index].verdict);
				if (functions[index].new !== null)
					assertShows(row.NEW, functions[index].new);
			});
		}
		assert.equal(await reader.text('#title'), 'base.bin → new.bin');
		await assertExplainsHeadings(reader);
	},

	async 'a region and a function of one name can each be selected'(reader) {
		await reader.open('namesakes.html');
		assert.deepEqual(await reader.texts('#functions tbody td:first-child'), ['recurse', 'recurse']);
		for (const place of [2, 1]) {
			await reader.click(`#functions tbody tr:nth-child(${place})`);
			await reader.openAddress(await reader.address());
			assert(await reader.sees(`#functions tbody tr:nth-child(${place})[aria-selected]`));
		}
	},

	async 'a failed gate stands out, with its reason'(reader) {
		await reader.open('gate.html');
		assert.match(await reader.text('.notice.alarm'), /^Gate failed: .*phase 2/m);
	},

	async 'the dots are of the figure that was judged'(reader) {
		await reader.open('more_calls.html', 'function=write');

		const [row] = (await reader.rows('#functions')).filter(each => each.FUNCTION === 'write');

		assertHas(row.VERDICT, '(total)');
		assert.equal((await reader.texts('#pane h3'))[0], 'TOTAL in each run');
	},

	async 'a function whose runs are left out says so'(reader) {
		await reader.open('many.html');
		await reader.click('#functions tbody td');
		await reader.press('End');
		assertHas(await reader.text('#pane'), 'it has no dots');
	},

	async 'a phone shows the verdicts'(reader) {
		await reader.driver.setWindow(390, 800, 'light');
		await reader.open('compare.html');
		for (const table of ['#program', '#functions']) {
			await reader.run(sought => one(sought).scrollIntoView({ block: 'center' }), table);
			assert(await reader.sees(`${table} td[data-word]`), table);
		}
	},

	async 'compare shows the program, and each run of the selected function'(reader) {
		await reader.open('compare.html');
		assertHas(await reader.text('#title'), './export_nesting → ./export_nesting x');
		assert.equal((await reader.rows('#program')).length, 2);
		await reader.click('#functions td', 'outer');
		await reader.openAddress(await reader.address());
		assert.equal(await reader.text('#pane-name'), 'outer');
		assert.deepEqual(await reader.run(() => all('.runs .side').map(side => side.querySelectorAll('i').length)), [2, 2, 2, 2]);
		await assertExplainsHeadings(reader);
	},
};

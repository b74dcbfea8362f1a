// The page of a run with instruction samples: see annotate.bats.
import assert from 'node:assert/strict';
import { assertExplainsHeadings, assertHas, tscreportJson } from './expected.mjs';

const INSTRUCTIONS = '#pane section[aria-label="Instructions"]';

export default {
	async 'hot functions are listed whether or not they were timed, and select'(reader) {
		await reader.open('page.html');
		assert.deepEqual((await reader.rows('#hot')).slice(0, 2).map(row => row.FUNCTION),
			tscreportJson('hot').functions.slice(0, 2).map(row => row.name));
		await reader.click('#hot td', 'untimed');
		assert.equal(await reader.text('#pane-name'), 'untimed');
		await reader.click('#hot td', 'late_loop');
		assert.equal(await reader.text('#functions [aria-selected] .name'), 'late_loop');
		await assertExplainsHeadings(reader);
	},

	async 'a trace that is chosen has its own samples'(reader) {
		await reader.open('both.html', 'function=in_main');
		assertHas(await reader.text('#hot'), 'in_main', 'late_loop');
		await reader.pick('#scope', 'other.bin');
		assert.doesNotMatch(await reader.text('#hot-card'), /late_loop|not divided/);
		assertHas(await reader.text(INSTRUCTIONS), 'burner.c:');
		await reader.pick('#scope', 'trace.bin');
		assert.equal(await reader.text(INSTRUCTIONS), '');
	},

	async 'the instructions open at the hottest'(reader) {
		const { instructions } = tscreportJson('annotate', 'late_loop');
		const hottest = instructions.reduce((most, each) => each.samples > most.samples ? each : most);

		assert(instructions.indexOf(hottest) > 100);
		await reader.open('page.html', 'function=late_loop');
		await reader.run(sought => one(sought).scrollIntoView(), INSTRUCTIONS);
		assert(await reader.sees(`${INSTRUCTIONS} [aria-selected] td`, hottest.address));
		assertHas(await reader.text(INSTRUCTIONS), 'ASSEMBLY', 'block ', 'late.c:', 'Sampling skids');
	},

	async 'a call of a long name leaves the samples in sight'(reader) {
		for (const width of [1280, 390]) {
			await reader.driver.setWindow(width, 800, 'light');
			await reader.open('page.html', 'function=late_loop');
			await reader.run(sought => one(sought).scrollIntoView({ block: 'center' }), `${INSTRUCTIONS} [aria-selected]`);
			assert(await reader.sees(`${INSTRUCTIONS} [aria-selected] .percent`), `at ${width} pixels`);
		}
	},

	async 'addresses sort as numbers'(reader) {
		await reader.open('page.html', 'function=late_loop');
		await reader.click(`${INSTRUCTIONS} th button`, 'ADDRESS');

		const addresses = (await reader.rows(INSTRUCTIONS)).map(row => row.ADDRESS);

		assert(addresses.length > 30);
		assert.deepEqual(addresses,
			tscreportJson('annotate', 'late_loop').instructions.slice(0, addresses.length).map(each => each.address));
	},
};

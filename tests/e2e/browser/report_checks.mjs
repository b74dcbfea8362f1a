// The page of programs/export_page.cpp, and those of other runs: see export_html.bats. Where a
// frame must be wide, the width is that of calls, which no load on the machine can change.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { assertExplainsHeadings, assertHas, assertShows, tscreport, tscreportJson } from './expected.mjs';

const CHOSEN_NAME = '#functions [aria-selected] .name';
const MARKED_FRAMES = '#flame [aria-selected="true"]';
const COMPARED_COLUMNS = { 'CALLS': 'calls', 'TOTAL': 'total', '% OF RUN': 'percent', 'P50': 'p50' };
const HOSTILE_VALUE = '</script><img src=x onerror=alert(1)>';

const section = title => `#pane section[aria-label="${title}"]`;
const frame = name => `#flame [title="${name}"]`;
const markedFrames = reader => reader.run(sought => [...new Set(all(sought).map(each => each.title))], MARKED_FRAMES);

async function assertSelected(reader, name) {
	assert.equal(await reader.text('#pane-name'), name);
	assert.deepEqual(await markedFrames(reader), [name]);
	assert(await reader.sees(CHOSEN_NAME, name), `the row of ${name} is out of sight`);
	assert(await reader.sees('#pane-name'), 'the pane is out of sight');
}

async function assertFigures(reader, functions) {
	const rows = await reader.rows('#functions');

	assert.equal(rows[0].FUNCTION, functions[0].name);
	for (const row of rows) {
		const expected = functions.find(({ name }) => name === row.FUNCTION);

		for (const [heading, key] of Object.entries(COMPARED_COLUMNS)) {
			if (expected[key] !== null)
				assertShows(row[heading], expected[key]);
		}
	}
}

/** The calls that a chart's slots add up to. */
function chartCalls(reader, chart) {
	return reader.run(sought => all(`${sought} .slots div`)
		.reduce((sum, slot) => sum + Number(/(\d+) calls?\b/.exec(slot.getAttribute('aria-label'))[1]), 0), chart);
}

function contrastOf(colours) {
	const [darker, lighter] = colours.map(colour => colour.match(/[\d.]+/g).slice(0, 3)
		.map(level => ((level / 255 + 0.055) / 1.055) ** 2.4)
		.reduce((sum, level, index) => sum + level * [0.2126, 0.7152, 0.0722][index], 0)).sort((left, right) => left - right);

	return (lighter + 0.05) / (darker + 0.05);
}

export default {
	async 'the figures are the report\'s, in cycles and in time'(reader) {
		await reader.open('page.html');
		await assertFigures(reader, tscreportJson().functions);
		await reader.click('#units [value=ns]');
		await assertFigures(reader, tscreportJson('--unit=ns').functions);
		for (const part of ['#flame-status', '#pane .figures', '.histogram .ticks', section('Call sites'), '#method'])
			assert.match(await reader.text(part), /\d [nµm]?s/, part);
	},

	async 'a thread or a process narrows every part'(reader) {
		const byThread = tscreportJson('--by=thread').functions;

		await reader.open('page.html', 'function=access');
		assert.equal(await chartCalls(reader, '.histogram'), 72);
		assert(await reader.run(() => !one('#open-card').hidden));
		await reader.pick('#scope', 'right');
		await assertFigures(reader, byThread.filter(row => row.thread_name === 'right'));
		assert.deepEqual([await chartCalls(reader, '.histogram'), await chartCalls(reader, '.timeline')], [25, 25]);
		assertHas(await reader.text('#flame-status'), '25 calls');
		assert.deepEqual((await reader.rows(section('Call sites'))).map(row => row.CALLS), ['25']);
		assert.deepEqual((await reader.rows(section('By value'))).map(row => row.VALUE), ['for the right']);
		assert((await reader.rows(section('Slowest calls'))).every(row => row['THREAD NAME'] === 'right'));
		assert(await reader.run(() => one('#open-card').hidden));

		await reader.pick('#scope', `pid ${byThread.find(row => row.thread_name === 'left').process}`);
		assert.equal(await chartCalls(reader, '.histogram'), 65);
		assertHas(await reader.text('#flame-status'), '65 calls');
		assertHas(await reader.text('#open'), 'unfinished');
	},

	async 'a rank has the figures of its own trace, and events have their columns'(reader) {
		await reader.open('ranks.html', 'columns=all&width=calls');
		assertHas(await reader.text('#functions thead'), '%IMBALANCE', 'PAGE-FAULTS');
		assertHas(await reader.text('#flame'), 'rank 0 on');
		await assertExplainsHeadings(reader, 'page-faults');
		await reader.pick('#scope', 'rank 1');
		await assertFigures(reader, tscreportJson('--unit=ns', 'rank.1.bin').functions);
		await reader.pick('#flame-measure', 'page-faults');
		assertHas(await reader.text('#flame-status'), 'page-faults: ', 'of all that was recorded');
	},

	async 'the address restores all that was chosen'(reader) {
		const everything = () => reader.run(() => [
			document.body.innerText,
			all('[aria-selected="true"], [aria-sort]').map(each => each.textContent),
			all('select, #search, :checked').map(each => each.value),
		]);

		await reader.open('page.html');
		await reader.pick('#scope', 'left');
		await reader.click('#units [value=ns]');
		await reader.click('#all-columns');
		await reader.click('#functions th button', 'CALLS');
		await reader.pick('#flame-measure', 'calls');
		await reader.click(frame('look up'));
		await reader.click(`${section('Slowest calls')} tbody tr:nth-child(2)`);
		await reader.press('/', 'u');

		const chosen = await everything();

		await reader.openAddress(await reader.address());
		assert.deepEqual(await everything(), chosen);
		assertHas(await reader.address(), 'region=look+up', 'call=2', 'search=u');
	},

	async 'an address that makes no sense still shows the page'(reader) {
		await reader.open('page.html', 'unit=texts&scope=all/0&function=<b>&call=-1&sort=__proto__&zoom=length&width=%');
		assert.equal(await reader.text('#pane-name'), '<b>');
		assert((await reader.rows('#functions')).length > 10);
	},

	async 'a frame, a row and the pane show one selection'(reader) {
		await reader.open('page.html', 'width=calls');
		await reader.press('/', ...'step');
		assert.match(await reader.text('#pane-name'), /^step \d+$/);
		await reader.click(frame('look up'));
		await assertSelected(reader, 'look up');
		assert(await reader.sees('#flame-reset'));

		// It lies outside the zoom, and is far narrower than a pixel.
		await reader.press('/', ...'step 299');
		await reader.click('#functions td', 'step 299');
		await assertSelected(reader, 'step 299');
		assert(await reader.sees(MARKED_FRAMES));
	},

	async 'open calls share the selection, and rows of one name are told apart'(reader) {
		const markedRanks = () => reader.run(() => all('#open tbody tr').map(row => row.ariaSelected === 'true'));

		await reader.open('ranks.html', 'region=unfinished');
		assert.deepEqual(await markedRanks(), [true, false]);
		await reader.click('#functions td', 'outer');
		assert.deepEqual(await markedRanks(), [false, false]);
		await reader.click('#open td', 'unfinished');
		await reader.press('ArrowDown');
		assert.deepEqual(await markedRanks(), [false, true]);
		assert.deepEqual(await reader.texts(CHOSEN_NAME), ['unfinished']);
		assertHas(await reader.address(), 'region=unfinished');
	},

	async 'the keyboard reaches frames, rows and the pane in a few steps'(reader) {
		const focus = () => reader.run(() => document.activeElement.closest('#flame, #functions table[role], #pane')?.id);
		const tabTo = async id => {
			for (let stops = 0; await focus() !== id; stops++) {
				assert(stops < 12, `too many stops before #${id}`);
				await reader.press('Tab');
			}
		};

		await reader.open('page.html', 'region=serve&width=calls');
		await tabTo('flame');
		await reader.press('ArrowDown');
		await assertSelected(reader, 'look up');
		await reader.press('Enter');
		assert(await reader.sees('#flame-reset'));
		await reader.press('Escape', 'ArrowRight');
		assert(!await reader.sees('#flame-reset'));
		await assertSelected(reader, 'usleep');

		await reader.press('Tab', 'Tab', 'End');
		await assertSelected(reader, 'unfinished');
		for (const key of ['PageUp', 'PageUp', 'ArrowUp', 'ArrowUp', 'Home']) {
			await reader.press(key);
			assert(await reader.sees(CHOSEN_NAME), `the row is hidden after ${key}`);
		}
		await assertSelected(reader, tscreportJson().functions[0].name);
		await reader.click('#functions td', 'serve');
		await tabTo('pane');
		await reader.press('ArrowRight');
		assert.match(await reader.text('.histogram .readout'), / to .*: \d+ calls?/);
	},

	async 'headings sort, and numbers in names sort as numbers'(reader) {
		const firstNames = async () => (await reader.rows('#functions')).slice(0, 3).map(row => row.FUNCTION);

		await reader.open('page.html', 'search=step');
		await reader.click('#functions th button', 'FUNCTION');
		assert.deepEqual(await firstNames(), ['step 0', 'step 1', 'step 2']);
		await reader.click('#functions th button', 'FUNCTION');
		assert.deepEqual(await firstNames(), ['step 299', 'step 298', 'step 297']);
	},

	async 'shares name their bases, headings their meaning, and a slow-down stands out'(reader) {
		await reader.open('page.html', 'region=serve&columns=all');
		assert.match(await reader.text('#flame-status'), /% of the time in recorded calls · [\d.]+% of the run/);
		assertShows(/([\d.]+)% of the run/.exec(await reader.text('#flame-status'))[1],
			tscreportJson().functions.find(row => row.name === 'serve').percent);
		assertHas(await reader.text(section('Slowest calls')), 'START (s)');
		await assertExplainsHeadings(reader);

		await reader.open('slowed.html');
		assert.match(await reader.text('.notice.alarm strong'), /^Run slowed /);
		assert(await reader.sees('.notice.alarm'));
	},

	async 'the explanations hold for raw figures, times by the clock, and stacks'(reader) {
		await reader.open('raw.html', 'function=usleep');
		assertHas(await reader.text('.notice.alarm'), 'is left in the figures');
		assert.match((await reader.rows(section('Slowest calls')))[0].START, /\d\d:\d\d:\d\d/);
		await assertExplainsHeadings(reader);
		assert(await reader.run(() => one('#flame-stacks').hidden));

		await reader.open('stacks.html');
		assertHas(await reader.run(() => one('#flame-card').innerText), 'can be less than their TOTAL');
	},

	async 'a share in the flame graph has the mark of its figure'(reader) {
		await reader.open('skipped.html', 'function=usleep');
		assert.match(await reader.text('#flame-status'), /[*<][\d.]+% of the run/);
	},

	async 'a slow call shows what lay around and inside it'(reader) {
		await reader.open('page.html', 'region=look+up');
		assertHas(await reader.text('#pane .opened'), 'INSIDEserve', '├ usleep', '└ access("');
	},

	async 'stacks give the flame graph real callers, and each slow call its own'(reader) {
		await reader.open('stacks.html', 'function=usleep&width=value');
		assert(await reader.sees(frame('main')));
		assertHas(await reader.text('#flame-status'), 'sum of values: 43,200');
		assertHas(await reader.text(`${section('Slowest calls')} .opened`), 'serve(', 'export_page.cpp:');
		assert.deepEqual((await reader.rows(section('By stack'))).map(row => Number(row.CALLS)).sort(), [65, 65, 7, 7]);
		assert(await reader.run(() => all('td').every(cell => cell.scrollWidth <= cell.clientWidth + 1)), 'cells overprint');
		await assertExplainsHeadings(reader);

		await reader.pick('#scope', '– 29 calls');
		await reader.click(`${section('By stack')} tbody tr:nth-child(2)`);
		assertHas(await reader.text(`${section('By stack')} .opened`), 'serve(', 'main');
		await reader.click(frame('main'));
		assertHas(await reader.text('#pane'), 'main', 'No calls of it');
	},

	async 'the command is not taken for badges'(reader) {
		await reader.open('page.html');
		assert.equal(await reader.text('#title'), './export_page a · exit 9 · b');
		assertHas(tscreport().split('\n')[0], `b · ${(await reader.texts('#facts li')).slice(0, -1).join(' · ')}`);
	},

	async 'on a phone, names keep what tells them apart and leave room for numbers'(reader) {
		await reader.driver.setWindow(390, 800, 'light');
		await reader.open('page.html', 'search=basic_string');
		await reader.run(() => one('#functions').scrollIntoView({ block: 'center' }));

		const shown = await reader.run(() => all('#functions tbody .name').map(name => name.dataset.short));

		for (const own of ['append', 'insert', 'replace', 'erase', 'reserve'])
			assert(shown.some(name => name.includes(own) && name.length < 30), `${own} is not in ${shown}`);
		assert(await reader.sees('#functions tbody td:nth-child(3)'), 'TOTAL is covered');
		assert(await reader.run(() => document.documentElement.scrollWidth <= innerWidth), 'the page is too wide');
		assert(!await reader.sees('#pane-name'));

		await reader.press('/', ...'usleep');
		await reader.click('#functions td', 'usleep');
		await assertSelected(reader, 'usleep');
		for (const labels of await reader.run(() => all('.labels').map(row => [...row.children]
			.filter(label => !label.style.visibility).map(label => label.getBoundingClientRect().toJSON()))))
			assert(labels.length && labels.every((label, index) => !index || label.left >= labels[index - 1].right));
		await reader.click('#pane-close');
		assert(!await reader.sees('#pane-name'));
	},

	async 'the pane shows the function\'s own name, however long its class\'s, and the ends of paths'(reader) {
		const shortNames = part => reader.run(sought => all(sought).map(name => name.dataset.short).join(), `${part} .name`);

		await reader.open('page.html', 'search=basic_string+::append');
		assertHas(await shortNames('#pane-name'), '::append(');
		assert(await reader.sees('#pane-whole-name', await reader.text('#pane-name')));

		await reader.open('tuples.html', 'function=access');
		assertHas(await shortNames(section('By value')), 'child.conf") = -1 ENOENT');
		assert.equal(await reader.text('.opened .whole-name'), (await reader.rows(section('Slowest calls')))[0].CALL);
	},

	async 'every frame can be read, dimmed or not, in light and dark'(reader) {
		const backgrounds = new Set();

		for (const scheme of ['light', 'dark']) {
			await reader.driver.setWindow(1280, 800, scheme);
			await reader.open('page.html', 'search=u&width=calls');
			assert(await reader.sees('#flame .dimmed .name', 'serve'));

			const looks = await reader.run(() => all('#flame > div').map(each => getComputedStyle(each))
				.map(style => [style.color, style.backgroundColor, style.opacity]));

			for (const [text, background, opacity] of looks)
				assert(opacity === '1' && contrastOf([text, background]) >= 4.5, `${text} on ${background}`);
			backgrounds.add(await reader.run(() => getComputedStyle(document.body).backgroundColor));
		}
		assert.equal(backgrounds.size, 2);
	},

	async 'paper gets every row'(reader) {
		await reader.open('page.html');

		const input = Buffer.from(await reader.driver.paper(), 'base64');
		const text = execFileSync('pdftotext', ['-layout', '-', '-'], { input, encoding: 'utf8' });

		assert.equal(new Set(text.match(/step \d+/g)).size, 300);
		assertHas(text, 'Slowest calls', 'The median');
	},

	async 'hostile names and values stay text'(reader) {
		await reader.open('page.html', 'function=access');
		assertHas(await reader.text(section('By value')), HOSTILE_VALUE);
		assert.equal(await reader.run(() => all('img').length), 0);

		await reader.open('hostile.html');
		assertHas(await reader.run(() => document.title), '</title><script>');
		for (const name of process.env.REGION_NAMES.split('\n')) {
			await reader.click('#functions td', name);
			await reader.openAddress(await reader.address());
			await assertSelected(reader, name);
			assert.equal(await reader.run(() => all('img').length), 0);
		}
	},

	async 'a run without calls still makes a page'(reader) {
		await reader.open('empty.html');
		assertHas(await reader.text('main'), '0 functions', 'no_such_function');
	},
};

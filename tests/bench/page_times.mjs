// Usage: node page_times.mjs chromium|firefox PAGE
//
// Prints the milliseconds that the page takes to open, and those of the slowest of the things that a
// reader then does, and then those of each. All are timed until they have been drawn.
import { withBrowser } from '../e2e/browser/browser.mjs';
import { Reader } from '../e2e/browser/reader.mjs';

const [browser, path] = process.argv.slice(2);

async function milliseconds(action) {
	const start = performance.now();

	await action();
	return Math.round(performance.now() - start);
}

await withBrowser(browser, async driver => {
	const reader = new Reader(driver);
	const times = [];

	// The browser is still starting during the first.
	await reader.open(path);

	const opening = await milliseconds(() => reader.open(path));

	for (const action of [
		() => reader.click('#functions tbody tr:nth-child(3)'),
		() => reader.press('End'),
		() => reader.click('#functions th button', 'FUNCTION'),
		() => reader.click('#flame [aria-level="2"]'),
		() => reader.click('#units [value=ns]'),
		() => reader.press('/'),
		() => reader.press('e'),
		() => reader.run(() => all('#scope option').length).then(has => has && reader.pick('#scope', 'calls')),
	])
		times.push(await milliseconds(action));
	console.log(opening, Math.max(...times), ...times);
});

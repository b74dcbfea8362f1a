// Usage: node visit.mjs URL SCRIPT [INPUT]
//
// Opens the URL in Chromium, runs SCRIPT there as the body of an async function, with the text of
// the file INPUT as `input`, and prints its result as JSON.
import { readFileSync } from 'node:fs';
import { withBrowser } from './browser.mjs';

const [url, script, inputPath] = process.argv.slice(2);
const input = JSON.stringify(inputPath && readFileSync(inputPath, 'utf8'));

await withBrowser('chromium', async driver => {
	await driver.navigate(url);
	console.log(JSON.stringify(await driver.evaluate(`(async input => { ${script}\n})(${input})`)));
});

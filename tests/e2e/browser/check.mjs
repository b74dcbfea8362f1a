// Usage: node check.mjs chromium|firefox CHECKS
//
// Runs each function of the object that the file CHECKS exports, all in one browser, since it takes
// seconds to start. Each is given a Reader. The pages and traces are in the working directory.
import { withBrowser } from './browser.mjs';
import { Reader } from './reader.mjs';

const [browser, file] = process.argv.slice(2);
const { default: checks } = await import(`./${file}`);

await withBrowser(browser, async driver => {
	for (const [name, check] of Object.entries(checks)) {
		try {
			await driver.setWindow(1280, 800, 'light');
			await check(new Reader(driver));
			console.log(`passed: ${name}`);
		} catch (error) {
			console.log(`FAILED: ${name}\n${error.stack}`);
			process.exitCode = 1;
		}
	}
});

// Runs a task in a headless browser that has no network and a profile of its own. A driver has:
//
//	setWindow(width, height, 'light' or 'dark'), navigate(url), evaluate(expression),
//	press(key), clickAt(x, y), and picture() and paper(), which give a PNG and a PDF in base64
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { Chromium } from './chromium.mjs';
import { Firefox } from './firefox.mjs';

const DRIVERS = { chromium: Chromium, firefox: Firefox };

/** Fails if a page reports an error or, in Chromium, asks for anything from a network. */
export async function withBrowser(name, task) {
	const home = mkdtempSync(`${tmpdir()}/${name}.`);
	const faults = [];
	const driver = new DRIVERS[name](home, faults);
	const exited = once(driver.process, 'exit');

	try {
		await driver.start();
		await driver.setWindow(1280, 800, 'light');
		await task(driver);
	} finally {
		driver.quit();
		await exited;
		rmSync(home, { recursive: true, maxRetries: 10 });
		faults.forEach(fault => console.error(fault));
	}
	if (faults.length)
		process.exitCode = 1;
}

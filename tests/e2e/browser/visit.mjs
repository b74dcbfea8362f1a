// Usage: node visit.mjs URL SCRIPT [INPUT]
//
// Opens the URL in headless Chromium, runs SCRIPT there as the body of an async function, with the
// text of the file INPUT as `input`, and prints its result as JSON. Fails if the page reports an
// error or asks for anything from a network. SCHEME=dark and SCREENSHOT=FILE are for people.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';

const [url, script, inputPath] = process.argv.slice(2);
const home = mkdtempSync(`${tmpdir()}/chromium.`);
const browser = spawn('chromium', [
	'--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-sync', '--hide-scrollbars',
	'--disable-background-networking', '--disable-component-update', '--remote-debugging-pipe',
	'--host-resolver-rules=MAP * ~NOTFOUND', `--user-data-dir=${home}`,
	...process.getuid() === 0 ? ['--no-sandbox'] : [],
], { stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'] });
const exited = once(browser, 'exit');
const waiting = new Map();
const faults = [];
let lastId = 0;
let unread = '';
let sessionId;

function receive(message) {
	const { id, method, params } = message;

	waiting.get(id ?? method)?.(message);
	if (method === 'Runtime.exceptionThrown')
		faults.push(params.exceptionDetails.exception.description);
	if (method === 'Log.entryAdded' && params.entry.level === 'error')
		faults.push(params.entry.text);
	if (method === 'Network.requestWillBeSent' && !/^(file|data|devtools):/.test(params.request.url))
		faults.push(`asked for ${params.request.url}`);
}

browser.stdio[4].setEncoding('utf8').on('data', text => {
	const messages = (unread + text).split('\0');

	unread = messages.pop();
	messages.forEach(message => receive(JSON.parse(message)));
});

function arrivalOf(idOrEvent) {
	return new Promise(resolve => waiting.set(idOrEvent, resolve));
}

async function send(method, params) {
	browser.stdio[3].write(`${JSON.stringify({ id: ++lastId, sessionId, method, params })}\0`);

	const { result, error } = await arrivalOf(lastId);

	if (error)
		throw new Error(`${method}: ${error.message}`);
	return result;
}

async function open() {
	const { targetId } = await send('Target.createTarget', { url: 'about:blank' });

	({ sessionId } = await send('Target.attachToTarget', { targetId, flatten: true }));
	for (const domain of ['Page', 'Runtime', 'Log', 'Network'])
		await send(`${domain}.enable`);
	await send('Emulation.setDeviceMetricsOverride', { width: 1200, height: 800, deviceScaleFactor: 1, mobile: false });
	await send('Emulation.setEmulatedMedia',
		{ features: [{ name: 'prefers-color-scheme', value: process.env.SCHEME ?? 'light' }] });
	await Promise.all([arrivalOf('Page.loadEventFired'), send('Page.navigate', { url })]);
}

try {
	await open();

	const input = JSON.stringify(inputPath && readFileSync(inputPath, 'utf8'));
	const { result, exceptionDetails } = await send('Runtime.evaluate',
		{ expression: `(async input => { ${script}\n})(${input})`, awaitPromise: true, returnByValue: true });

	if (exceptionDetails)
		faults.push(result.description);
	if (process.env.SCREENSHOT) {
		const { data } = await send('Page.captureScreenshot', { captureBeyondViewport: true });

		writeFileSync(process.env.SCREENSHOT, data, 'base64');
	}
	console.log(JSON.stringify(result.value));
} finally {
	browser.stdio[3].end(); // Chromium quits when its pipe closes.
	await exited;
	rmSync(home, { recursive: true, maxRetries: 10 });
}
faults.forEach(fault => console.error(fault));
process.exitCode = faults.length ? 1 : 0;

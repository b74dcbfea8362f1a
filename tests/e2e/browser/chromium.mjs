// Drives headless Chromium through its debugging pipe. See browser.mjs.
import { spawn } from 'node:child_process';

const KEY_CODES = {
	Tab: 9, Enter: 13, Escape: 27, PageUp: 33, PageDown: 34, End: 35, Home: 36,
	ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40,
};

export class Chromium {
	constructor(home, faults) {
		Object.assign(this, { faults, waiting: new Map(), lastId: 0 });
		this.process = spawn('chromium', [
			'--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-sync', '--hide-scrollbars',
			'--disable-background-networking', '--disable-component-update', '--remote-debugging-pipe',
			'--host-resolver-rules=MAP * ~NOTFOUND', `--user-data-dir=${home}`,
			...process.getuid() === 0 ? ['--no-sandbox'] : [],
		], { stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'] });

		let unread = '';

		this.process.stdio[4].setEncoding('utf8').on('data', text => {
			const messages = (unread + text).split('\0');

			unread = messages.pop();
			messages.forEach(message => this.receive(JSON.parse(message)));
		});
	}

	receive(message) {
		const { id, method, params } = message;

		this.waiting.get(id ?? method)?.(message);
		if (method === 'Runtime.exceptionThrown')
			this.faults.push(params.exceptionDetails.exception.description);
		if (method === 'Log.entryAdded' && params.entry.level === 'error')
			this.faults.push(params.entry.text);
		if (method === 'Network.requestWillBeSent' && !/^(file|data|devtools):/.test(params.request.url))
			this.faults.push(`asked for ${params.request.url}`);
	}

	arrivalOf(idOrEvent) {
		return new Promise(resolve => this.waiting.set(idOrEvent, resolve));
	}

	async send(method, params) {
		const id = ++this.lastId;

		this.process.stdio[3].write(`${JSON.stringify({ id, sessionId: this.sessionId, method, params })}\0`);

		const { result, error } = await this.arrivalOf(id);

		if (error)
			throw new Error(`${method}: ${error.message}`);
		return result;
	}

	async start() {
		const { targetId } = await this.send('Target.createTarget', { url: 'about:blank' });

		({ sessionId: this.sessionId } = await this.send('Target.attachToTarget', { targetId, flatten: true }));
		for (const domain of ['Page', 'Runtime', 'Log', 'Network'])
			await this.send(`${domain}.enable`);
		await this.send('Emulation.setFocusEmulationEnabled', { enabled: true });
	}

	async setWindow(width, height, scheme) {
		await this.send('Emulation.setDeviceMetricsOverride', { width, height, deviceScaleFactor: 1, mobile: false });
		await this.send('Emulation.setEmulatedMedia', { features: [{ name: 'prefers-color-scheme', value: scheme }] });
	}

	async navigate(url) {
		await Promise.all([this.arrivalOf('Page.loadEventFired'), this.send('Page.navigate', { url })]);
	}

	async evaluate(expression) {
		const { result, exceptionDetails } =
			await this.send('Runtime.evaluate', { expression, awaitPromise: true, returnByValue: true });

		if (exceptionDetails)
			throw new Error(result.description);
		return result.value;
	}

	async press(key) {
		const text = KEY_CODES[key] ? { Enter: '\r' }[key] : key;

		for (const type of ['keyDown', 'keyUp'])
			await this.send('Input.dispatchKeyEvent', { type, key, text, windowsVirtualKeyCode: KEY_CODES[key] });
	}

	async clickAt(x, y) {
		for (const type of ['mousePressed', 'mouseReleased'])
			await this.send('Input.dispatchMouseEvent', { type, x, y, button: 'left', clickCount: 1 });
	}

	async picture() {
		return (await this.send('Page.captureScreenshot')).data;
	}

	async paper() {
		return (await this.send('Page.printToPDF')).data;
	}

	/** It quits when its pipe closes. */
	quit() {
		this.process.stdio[3].end();
	}
}

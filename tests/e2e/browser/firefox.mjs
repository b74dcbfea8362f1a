// Drives headless Firefox through Marionette, on a loopback port that it chooses. See browser.mjs.
import { spawn } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

const SCRIPT_LIMIT_MS = 600000;

const PREFERENCES = {
	'browser.startup.page': 0,
	'marionette.port': 0,
	'network.dns.disabled': true,
	'network.proxy.type': 0,
	'devtools.console.stdout.content': true,
	'ui.useOverlayScrollbars': 1,
};

/** As WebDriver numbers them. */
const KEYS = {
	Tab: '\uE004', Enter: '\uE006', Escape: '\uE00C', PageUp: '\uE00E', PageDown: '\uE00F', End: '\uE010', Home: '\uE011',
	ArrowLeft: '\uE012', ArrowUp: '\uE013', ArrowRight: '\uE014', ArrowDown: '\uE015',
};

export class Firefox {
	constructor(home, faults) {
		Object.assign(this, { portFile: `${home}/MarionetteActivePort`, waiting: new Map(), lastId: 0 });
		writeFileSync(`${home}/user.js`,
			Object.entries(PREFERENCES).map(([name, value]) => `user_pref("${name}", ${value});\n`).join(''));
		this.process = spawn('firefox-esr',
			['--headless', '--marionette', '--remote-allow-system-access', '--offline', '--no-remote', '--profile', home],
			{ stdio: ['ignore', 'pipe', 'pipe'], env: { ...process.env, HOME: home, XDG_RUNTIME_DIR: home } });
		for (const stream of [this.process.stdout, this.process.stderr])
			stream.setEncoding('utf8').on('data', text => faults.push(...text.match(/^JavaScript error: file:.*/gm) ?? []));
	}

	/** A message is its length in bytes, a colon, and JSON. Returns what is left of the bytes. */
	receive(bytes) {
		const start = bytes.indexOf(':') + 1;
		const end = start + parseInt(bytes.subarray(0, start), 10);

		if (!start || end > bytes.length)
			return bytes;

		const message = JSON.parse(bytes.subarray(start, end));

		this.waiting.get(message[1] ?? 'greeting')(message);
		return this.receive(bytes.subarray(end));
	}

	arrivalOf(id) {
		return new Promise(resolve => this.waiting.set(id, resolve));
	}

	async send(command, parameters = {}) {
		const message = JSON.stringify([0, ++this.lastId, command, parameters]);

		this.socket.write(`${Buffer.byteLength(message)}:${message}`);

		const [, , error, result] = await this.arrivalOf(this.lastId);

		if (error)
			throw new Error(`${command}: ${error.message}`);
		return result?.value;
	}

	async start() {
		const port = () => existsSync(this.portFile) && Number(readFileSync(this.portFile));
		let unread = Buffer.alloc(0);

		while (!port())
			await sleep(100);
		this.socket = connect(port(), '127.0.0.1').on('data', bytes => {
			unread = this.receive(Buffer.concat([unread, bytes]));
		});
		await this.arrivalOf('greeting');
		await this.send('WebDriver:NewSession', { timeouts: { script: SCRIPT_LIMIT_MS } });
	}

	/** A window cannot be as narrow as a phone, but the part of it that shows the page can. */
	async setWindow(width, height, scheme) {
		await this.send('WebDriver:SetWindowRect', { width: Math.max(width, 600) + 20, height: height + 200 });
		await this.send('Marionette:SetContext', { value: 'chrome' });
		await this.send('WebDriver:ExecuteScript', { script: `
			gBrowser.selectedBrowser.style.cssText =
				'min-width: ${width}px; max-width: ${width}px; min-height: ${height}px; max-height: ${height}px';
			Services.prefs.setIntPref('layout.css.prefers-color-scheme.content-override', ${scheme === 'dark' ? 0 : 1});
			gBrowser.selectedBrowser.focus();` });
		await this.send('Marionette:SetContext', { value: 'content' });
	}

	navigate(url) {
		return this.send('WebDriver:Navigate', { url });
	}

	evaluate(expression) {
		return this.send('WebDriver:ExecuteScript', { script: `return ${expression}` });
	}

	act(type, actions) {
		return this.send('WebDriver:PerformActions', { actions: [{ type, id: type, actions }] });
	}

	press(key) {
		return this.act('key', ['keyDown', 'keyUp'].map(type => ({ type, value: KEYS[key] ?? key })));
	}

	clickAt(x, y) {
		return this.act('pointer', ['pointerMove', 'pointerDown', 'pointerUp'].map(type => ({ type, x, y, button: 0 })));
	}

	picture() {
		return this.send('WebDriver:TakeScreenshot', { full: false });
	}

	paper() {
		return this.send('WebDriver:Print');
	}

	quit() {
		this.socket?.destroy();
		this.process.kill();
	}
}

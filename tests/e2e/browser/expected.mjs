// What the checks compare a page with.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';

export function tscreport(...words) {
	return execFileSync('tscreport', ['-q', ...words], { encoding: 'utf8', env: { ...process.env, COLUMNS: '1000' } });
}

export function tscreportJson(...words) {
	return JSON.parse(tscreport(...words, '--format=json'));
}

export function assertHas(text, ...parts) {
	for (const part of parts)
		assert(text.includes(part), `"${part}" is not in: ${text}`);
}

/** A figure of the page, such as *1,234, 1.2M or 3.40 µs, is the number as far as its digits go. */
export function assertShows(text, number) {
	const [, digits, suffix] = /^\D?([\d,.]+) ?(.*)$/.exec(text);
	const scale = { '': 1, 'k': 1e3, 'M': 1e6, 'G': 1e9, 'ns': 1, 'µs': 1e3, 'ms': 1e6, 's': 1e9 }[suffix];
	const lastDigit = scale / 10 ** (digits.split('.')[1]?.length ?? 0);

	assert(Math.abs(Number(digits.replaceAll(',', '')) * scale - number) <= 0.51 * lastDigit, `${text} is not ${number}`);
}

/** Every heading on the page says what it means, and none is taken for a counted event. */
export async function assertExplainsHeadings(reader, ...events) {
	const headings = await reader.run(() => all('th').map(heading => [heading.textContent, heading.title]));

	assert(headings.length);
	for (const [heading, words] of headings) {
		const event = /the event "(.*)"/.exec(words)?.[1];

		assert(heading && words && (!event || events.includes(event)), `"${heading}" is explained as: ${words}`);
	}
}

// The top and the foot of the page: what ran, and what a reader must know before trusting it.
import { about } from './data.js';
import { byId, element, fill, paragraphs } from './dom.js';
import { counted, listed } from './numbers.js';

/** More would push the figures out of sight. */
const OPEN_WARNINGS = 2;

function slowdownWords(isRaw) {
	return `The profiler's own time is ${isRaw ? 'left in the figures, and' : 'taken out of the figures, but'} ` +
		'a run that is so much slower may behave differently. Recording fewer functions gives a truer picture.';
}

function capitalised(text) {
	return text[0].toUpperCase() + text.slice(1);
}

function noticeElement(className, ...words) {
	return element(`p.notice.${className}`, {}, ...words);
}

function warningElements(warnings) {
	const notices = warnings.map(warning => noticeElement('warning', warning));
	const folded = notices.length > OPEN_WARNINGS ? notices.splice(OPEN_WARNINGS - 1) : [];

	return [
		...notices,
		folded.length && element('details', {}, element('summary', {}, counted(folded.length, 'more warning')), folded),
	];
}

export function showSummary(summary) {
	const { title, cpu, start_seconds: startSeconds, slowdown, slowdown_is_notable: isSlowed, is_raw: isRaw } = summary.fields;
	const started = startSeconds && new Date(startSeconds * 1000).toLocaleString([], { dateStyle: 'medium', timeStyle: 'long' });

	document.title = `${title} · tscprof`;
	byId('title').textContent = title;
	fill(byId('facts'), [...summary.linesOf('facts'), slowdown].map(fact => fact && element('li', {}, fact)));
	fill(byId('heading'), paragraphs(summary.linesOf('heading')));
	fill(byId('notices'), [
		summary.linesOf('assurances').map(words => noticeElement('assurance', capitalised(words))),
		summary.linesOf('alarms').map(alarm => noticeElement('alarm', capitalised(alarm))),
		isSlowed && noticeElement('alarm', element('strong', {}, `${capitalised(slowdown)}. `), slowdownWords(isRaw)),
		warningElements(summary.linesOf('warnings')),
	]);
	byId('method').textContent = listed(...summary.linesOf('method').filter(item => item !== slowdown));
	byId('origin').textContent = listed(started && `Recorded ${started}`, cpu, `tscprof ${about.version}`);
}

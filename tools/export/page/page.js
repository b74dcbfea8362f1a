// Fills the page and connects its parts.

function showSummary() {
	const [command, ...facts] = valueOf(data.run).split(' · ');
	const started = new Date(data.startSeconds * 1000).toLocaleString([], { dateStyle: 'medium', timeStyle: 'long' });

	document.title = `${command} · tscprof`;
	byId('command').textContent = command;
	byId('facts').append(...facts.map(fact => element('li', {}, fact)));
	byId('clock').textContent = valueOf(data.clock);
	byId('warnings').append(...data.warnings.map(warning => element('li', {}, valueOf(warning))));
	byId('origin').textContent =
		[`Recorded ${started}`, valueOf(data.cpu), `tscprof ${valueOf(data.version)}`].filter(Boolean).join(' · ');
}

function search(table, flame) {
	const words = byId('search').value.toLowerCase().split(/\s+/);
	const matches = name => words.every(word => name.toLowerCase().includes(word));

	table.filter = row => matches(fieldOf(row, 'name'));
	table.draw();
	flame.matches = matches;
	flame.draw();
	byId('table-status').textContent =
		(table.shownRows.length < table.rows.length ? `${whole(table.shownRows.length)} of ` : '') +
		counted(table.rows.length, 'function') + (unit === 'ns' ? '' : ` · times in ${unit}`);
	if (table.shownRows.length && !table.shownRows.includes(table.chosen))
		table.choose(table.shownRows[0]);
}

function main() {
	const table = new Table(byId('functions'), data.columns, data.functions, showDetail);
	const flame = new Flame(name => {
		const row = data.functions.find(each => fieldOf(each, 'name') === name);

		if (row)
			table.choose(row);
	});

	showSummary();
	table.sortBy(table.columns.find(column => column.key === 'total') ?? table.columns[0]);
	search(table, flame);
	byId('search').oninput = () => search(table, flame);
	byId('all-columns').onchange = event => {
		table.showsExtras = event.target.checked;
		table.draw();
	};
	document.onkeydown = event => {
		if (event.key === 'Escape')
			flame.zoom(flame.root);
		if (event.key === '/' && event.target !== byId('search')) {
			event.preventDefault();
			byId('search').focus();
		}
	};
}

main();

/** Filters the table under the filter bar. Where scripts do not run, as in a ticket's preview, the page shows every row. */
export const SCRIPT = `
const FIRST_ROWS = 50;
const [tools, filter, shown, all] = ['tools', 'filter', 'shown', 'all'].map((id) => document.getElementById(id));
const rows = [...document.querySelectorAll('#tools + .panel tbody tr')].map((row) => ({ row, text: row.textContent.toLowerCase() }));

function show(matches, most) {
  const visible = new Set(matches.slice(0, most));
  for (const each of rows) each.row.hidden = !visible.has(each);
  shown.textContent = matches.length + ' of ' + rows.length + (visible.size < matches.length ? ', showing ' + most : '');
  all.hidden = visible.size === matches.length;
}

function search(most) {
  const words = filter.value.toLowerCase().split(/\\s+/);
  show(rows.filter(({ text }) => words.every((word) => text.includes(word))), most);
}

if (tools) {
  tools.hidden = false;
  filter.addEventListener('input', () => search(FIRST_ROWS));
  all.addEventListener('click', () => search(Infinity));
  document.addEventListener('click', ({ target }) => {
    const { node, reason } = target.dataset;
    const mark = target.closest('a[data-mark]')?.dataset.mark;
    if (mark) {
      filter.value = '';
      show(rows.filter(({ row }) => row.dataset.mark === mark), Infinity);
      all.hidden = false;
    }
    if (!target.matches('.tile[data-node], [data-reason]')) return;
    filter.value = node ?? reason;
    if (node) show(rows.filter(({ row }) => row.dataset.node === node), 1);
    else search(FIRST_ROWS);
    tools.scrollIntoView();
  });
  search(FIRST_ROWS);
}
`;

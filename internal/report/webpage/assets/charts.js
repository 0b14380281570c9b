// Distance over time, and what the whole search spent and met.

function distanceCard(target) {
  const points = target.detail?.approach ?? [];
  if (points.length === 0) return null;
  const [width, height, left, right, top, bottom] = [500, 112, 30, 488, 10, 90];
  const end = Math.max(target.seconds, points.at(-1).seconds, 1e-6);
  const farthest = Math.max(1, ...points.map((p) => p.distance));
  const x = (seconds) => left + (seconds / end) * (right - left);
  const y = (distance) => bottom - (distance / farthest) * (bottom - top);
  const start = x(points[0].seconds);
  const steps = `M${start} ${y(points[0].distance)}` + points.map((p) => ` H${x(p.seconds)} V${y(p.distance)}`).join('') + ` H${right}`;
  const label = (atX, atY, anchor, text) => svg('text', { x: atX, y: atY, 'text-anchor': anchor }, text);
  const dot = (p) => svg('circle', { cx: x(p.seconds), cy: y(p.distance), r: 3.5 },
    svg('title', {}, `${place(p.at)} after ${duration(p.seconds)}: ${count(p.distance, 'branch', 'branches')} away`));
  return card('Distance over time', 'branches still to pass', svg('svg', { class: 'chart', viewBox: `0 0 ${width} ${height}` },
    svg('path', { class: 'axis', d: `M${left} ${top} H${right} M${left} ${bottom} H${right}` }),
    svg('path', { class: 'area', d: `${steps} V${bottom} H${start} z` }), svg('path', { class: 'curve', d: steps }), points.map(dot),
    label(left - 8, top + 4, 'end', farthest), label(left - 8, bottom + 4, 'end', 0),
    label(left, height - 5, 'start', 0), label((left + right) / 2, height - 5, 'middle', duration(end / 2)),
    label(right, height - 5, 'end', duration(end))));
}

function timeCard() {
  const totals = results.totals;
  const jobs = totals.jobs || 1;
  const rest = Math.max(0, totals.seconds * jobs - totals.program_seconds - totals.solve_seconds);
  const shares = [
    ['hue0', 'running the program', totals.program_seconds, count(totals.executions, 'execution')],
    ['hue1', 'solving', totals.solve_seconds, count(totals.queries, 'query', 'queries')],
    ['mutated', 'the rest', rest, 'starting, choosing, confirming, waiting'],
  ];
  const segments = shares.map(([hue, , seconds]) => {
    const segment = html(`span.${hue}`);
    segment.style.flexGrow = (1000 * seconds) / (totals.seconds || 1);
    return segment;
  });
  const rows = shares.map(([hue, name, seconds, note]) =>
    html('tr', html('td', html(`i.swatch.${hue}`), name), html('td.figure', duration(seconds)), html('td.note', note)));
  const runs = `${count(totals.stopped_early, 'run')} stopped early, ${totals.crashes.toLocaleString('en')} crashed and ` +
    `${totals.time_outs.toLocaleString('en')} timed out. ${count(totals.corpus_size, 'input')} kept.` +
    (totals.solver_errors ? ` The solver failed ${count(totals.solver_errors, 'time')}: ${(totals.solver_messages || []).join('; ')}` : '');
  return card('Where the time went', `whole search, ${count(jobs, 'worker')}`, html('div.bar', segments), html('table', rows), html('footer', runs));
}

function tableCard(title, items, cells) {
  if (!items?.length) return null;
  const most = 50;
  const rows = items.slice(0, most).map((item) => html('tr', cells(item).map((cell) => html('td', cell))));
  return card(title, items.length > most ? `the first ${most} of ${items.length}` : 'whole search', html('table', rows));
}

function lossesCard() {
  return tableCard('Where tracking was lost', results.totals.losses,
    (loss) => [html('span.place', place(loss)), loss.callee ? `call to ${loss.callee}` : loss.cause, count(loss.count, 'time')]);
}

function crashesCard() {
  return tableCard('Crashes on the way', results.crashes,
    (crash) => [html('span.place', crash.stack?.length ? place(crash.stack[0]) : ''), crash.stack?.[0]?.function, html('code', crash.input)]);
}

// What a search with many targets opens on: faults, then blockers, then files.

const SHOWN_FIRST = 8;
const MOST_FRAMES = 6;

// listCard shows the first items, and draws the rest when they are asked for.
function listCard(title, items, draw) {
  if (!items?.length) return null;
  const node = card(title, items.length.toLocaleString('en'), items.slice(0, SHOWN_FIRST).map(draw));
  if (items.length > SHOWN_FIRST) {
    const more = html('button.more', `Show ${(items.length - SHOWN_FIRST).toLocaleString('en')} more`);
    more.addEventListener('click', () => more.replaceWith(...items.slice(SHOWN_FIRST).map(draw)));
    node.append(more);
  }
  return node;
}

function faultItem(fault) {
  const frames = (fault.stack ?? []).slice(0, MOST_FRAMES);
  return html('div.item', html('div.heading', html('span.pill.bad', fault.kind), html('strong', fault.place), html('span.aside', fault.old)),
    frames.map(located), html('code.replay', fault.replay));
}

function blockerItem(blocker) {
  const size = count(blocker.lines_behind, results.overview.coverage ? 'line' : 'target');
  return html('div.item', html('div.heading', html('span.pill.neutral', `hides ${size}`), html('strong', blocker.function), html('span.aside', blocker.cause)),
    located(blocker), html('div', blocker.reason));
}

function fileSource(file) {
  const [covered, missed] = [new Set(file.covered), new Set(file.missed)];
  const isNearMark = (line) => [-2, -1, 0, 1, 2].some((gap) => covered.has(line + gap) || missed.has(line + gap));
  const numbers = Object.keys(Object.hasOwn(results.sources, file.path) ? results.sources[file.path] : {}).map(Number).filter(isNearMark);
  if (numbers.length === 0) return html('p.empty', `Its source is not in this report. Lines that were missed: ${file.missed.join(', ') || 'none'}.`);
  const lines = numbers.map((line, i) => [
    i > 0 && numbers[i - 1] !== line - 1 && html('div.gap', '⋯'),
    html(`div.line.${covered.has(line) ? 'ran.goal' : missed.has(line) ? 'turn' : ''}`, html('span.number', line), html('code', highlighted(tokensOf(file.path, line)))),
  ]);
  return html('div.source', html('div.lines', lines));
}

function fileItem(file, index) {
  const total = file.covered.length + file.missed.length;
  const shares = [['good', file.covered], ['bad', file.missed]].map(([colour, lines]) => {
    const share = html(`span.${colour}`);
    share.style.flexGrow = lines.length;
    return share;
  });
  const node = html('details', html('summary', tailFirst(file.path), html('div.bar', shares),
    html('span.aside', `${file.covered.length.toLocaleString('en')} of ${count(total, 'line')}`)));
  node.addEventListener('toggle', () => node.append(fileSource(file)), { once: true });
  node.open = index === 0 && total <= 200;
  return node;
}

function drawOverview(main) {
  const { faults, blockers, coverage, files } = results.overview;
  const share = (lines) => `${(100 * lines / coverage.lines).toFixed(1)}%`;
  const title = coverage ? `${share(coverage.before)} → ${share(coverage.after)} of ${count(coverage.lines, 'line')}` : 'Overview';
  main.replaceChildren();
  fill(main, [html('div.heading', html('h1', title), coverage && html('span.aside', count(coverage.inputs.length, 'new input'))),
    listCard('Faults', faults, faultItem), listCard('Blockers', blockers, blockerItem), listCard('Files', files, fileItem), timeCard()]);
}

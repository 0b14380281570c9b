// The source of one function, with its colour and the path taken.

function tokensOf(file, line) {
  return Object.hasOwn(results.sources, file) ? results.sources[file][line] : undefined;
}

function highlighted(tokens) {
  const nodes = [];
  for (let i = 0; i < tokens.length; i += 2) {
    nodes.push(tokens[i] ? html(`span.t-${tokens[i]}`, tokens[i + 1]) : tokens[i + 1]);
  }
  return nodes;
}

// snippet shows one line without its indentation.
function snippet(frame) {
  const tokens = tokensOf(frame.file, frame.line);
  if (!tokens?.length) return null;
  return html('code.snippet', highlighted([tokens[0], tokens[1].trimStart(), ...tokens.slice(2)]));
}

// markOf says what a line is to the target, as a class and a label.
function markOf(target, link, line) {
  const is = (frame) => samePlace(frame, link.file, line);
  if (is(target.blocked?.stack?.[0])) return ['turn', target.reason.where.replace(/ (at|to)$/, '')];
  if (is(target.detail.place)) return ['goal', 'target'];
  if (target.reason?.evidence?.some(is)) return ['evidence', 'cause'];
  return is(link) ? ['call', 'call'] : ['', ''];
}

function sourceLine(target, link, line, changes) {
  const [mark, label] = markOf(target, link, line);
  const ran = link.ran?.includes(line) ? 'ran' : '';
  const toward = link.toward?.includes(line) ? 'toward' : '';
  const chips = changes.filter((change) => samePlace(change.branch, link.file, line)).map(chip);
  const code = html('code', highlighted(tokensOf(link.file, line)));
  return html(`div.line.${ran}.${toward}.${mark}`, html('span.number', line), code, chips, label && html('span.tag', label));
}

function sourceCard(target, link, changes) {
  const lines = [];
  for (let line = link.first; line <= link.last; line++) {
    if (!tokensOf(link.file, line)) continue;
    if (lines.length > 0 && !tokensOf(link.file, line - 1)) lines.push(html('div.gap', '⋯'));
    lines.push(sourceLine(target, link, line, changes));
  }
  if (lines.length === 0) {
    const ran = link.ran ? ` Lines that ran: ${link.ran.join(', ')}.` : '';
    return card('Source', link.function, html('p.empty', `The source of ${link.file || 'this function'} is not in this report.${ran}`));
  }
  const key = html('span.key', html('i.ran'), 'ran', html('i.toward'), 'leads to the target');
  return card('Source', key,
    target.stale && html('p.warning', 'The source has been edited since the search, so the marks may be on the wrong lines.'),
    html('div.source', html('div.lines', lines)), html('footer', link.file));
}

// reveal scrolls a source card to its marked line, without moving the page.
function reveal(node) {
  const line = node.querySelector('.line.turn') ?? node.querySelector('.line.goal, .line.call');
  const pane = node.querySelector('.source');
  if (line) pane.scrollTop = line.offsetTop - pane.clientHeight * 0.7;
}

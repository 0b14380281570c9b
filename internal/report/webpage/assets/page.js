// The frame of the page: the list of targets, and the view of the chosen one.

function verdict(target) {
  return target.status.replaceAll('-', ' ');
}

function masthead() {
  const tally = new Map();
  for (const target of results.targets) {
    tally.set(target.status, { target, n: (tally.get(target.status)?.n ?? 0) + 1 });
  }
  const pills = [...tally.values()].map(({ target, n }) => html(`span.pill.${tone(target)}`, `${n.toLocaleString('en')} ${verdict(target)}`));
  const logo = html('span.logo', html('i.hue0'), html('i.hue1'), html('i.hue2'), 'colorgo');
  return html('header.masthead', logo, html('code.command', results.command),
    !results.finished && html('span.pill.neutral', 'unfinished'), pills, html('span.aside', duration(results.totals.seconds)));
}

function targetList() {
  const links = results.targets.map((target, index) => {
    const link = html(`a.${tone(target)}`, html('i'), tailFirst(target.target),
      html('span.aside', isFound(target) ? duration(target.seconds) : target.status === 'unreachable' ? '∅' : '✕'));
    link.href = `#${index + 1}`;
    link.title = plain(`${target.target}: ${verdict(target)}`);
    return link;
  });
  const filter = html('input');
  filter.type = 'search';
  filter.placeholder = `Filter ${count(links.length, 'target')}`;
  filter.setAttribute('aria-label', filter.placeholder);
  filter.addEventListener('input', () => results.targets.forEach((target, index) => {
    const words = `${target.target} ${verdict(target)} ${target.blocked?.cause ?? ''}`;
    links[index].hidden = !words.toLowerCase().includes(filter.value.toLowerCase());
  }));
  const overview = results.overview && html('a.overview', 'Overview');
  if (overview) overview.href = '#';
  return { links, overview, node: html('nav', filter, html('div.targets', overview, links)) };
}

function heading(target) {
  const spent = `${duration(target.seconds)} · ${count(target.executions, 'execution')} · ${count(target.queries, 'query', 'queries')}`;
  return html('div.heading', html('h1', target.target), html(`span.pill.${tone(target)}`, verdict(target)),
    html('span.aside', target.by_seed ? 'by a seed, as it is' : target.status !== 'unreachable' && spent));
}

function located(frame) {
  return html('div.located', html('span.place', place(frame)), snippet(frame) ?? `in ${frame.function}`);
}

function reasonCard(target) {
  const { reason } = target;
  if (!reason) return null;
  const turn = target.blocked?.stack?.[0];
  const row = (label, ...content) => [html('dt', label), html('dd', content)];
  const evidence = (reason.evidence ?? []).map((item) => [item.lead && html('div', item.lead), located(item), item.note && html('code', item.note)]);
  return html(`section.card.reason.${tone(target)}`, html('dl',
    turn && row(reason.where, located(turn)), target.needs && row('needs', html('code', target.needs)),
    target.near && row('near match', html('code', target.near.input), html('div', target.near.differs)),
    row('cause', html('strong', reason.cause), evidence), row('try', reason.advice)));
}

// drawRoute fills a column that is already on the page, since the picture must know its width.
function drawRoute(column, target, changes) {
  const nodes = target.detail ? chainNodes(target) : [];
  if (nodes.length === 0) return;
  const frame = html('div.picture');
  let source = html('div');
  const choose = (chosen) => {
    for (const node of nodes) node.element.classList.toggle('chosen', node === chosen);
    const next = sourceCard(target, chosen.link, changes);
    source.replaceWith(next);
    reveal((source = next));
  };
  const dashed = nodes.some((node) => node.kind === 'ahead');
  column.append(card('Call chain', dashed ? 'dashed: still ahead' : 'choose a function to read it', frame), source);
  frame.append(chainPicture(nodes, frame.clientWidth, choose));
  choose(nodes.findLast((node) => node.kind !== 'ahead') ?? nodes.at(-1));
}

function drawTarget(main, target) {
  main.replaceChildren();
  const [route, figures] = [html('div.column'), html('div.column')];
  const changes = target ? changesOf(target) : [];
  if (target) {
    fill(main, [heading(target), target.replay && html('code.replay', target.replay), reasonCard(target)]);
    fill(figures, [inputCard(target, changes), distanceCard(target)]);
  } else {
    main.append(html('p.empty', 'The search had no targets.'));
  }
  fill(figures, [timeCard()]);
  main.append(html('div.columns', route, figures));
  if (target) drawRoute(route, target, changes);
  fill(route, [lossesCard(), crashesCard()]);
}

function start() {
  const list = targetList();
  const main = html('main');
  document.body.append(masthead(), html('div.panes', (results.targets.length > 0 || !results.overview) && list.node, main));
  const show = () => {
    const asked = Number(location.hash.slice(1)) - 1;
    const index = results.targets[asked] ? asked : results.overview ? -1 : 0;
    list.links.forEach((link, i) => link.classList.toggle('chosen', i === index));
    list.links[index]?.scrollIntoView({ block: 'nearest' });
    list.overview?.classList.toggle('chosen', index < 0);
    if (index < 0) drawOverview(main);
    else drawTarget(main, results.targets[index]);
    main.scrollTop = 0;
  };
  addEventListener('hashchange', show);
  show();
}

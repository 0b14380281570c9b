// The call chain as a picture.

const box = { height: 46, gapX: 24, gapY: 26, leastWidth: 90, mostLetters: 60, character: 7.3 };

// chainNodes lists the functions to draw. Each names the node that calls it.
function chainNodes(target) {
  const { chain = [], ahead = [], fork = 0, place: goal } = target.detail;
  const nodes = chain.map((link, i) => ({ link, from: i - 1, kind: 'ran' }));
  if (nodes.length > 0) nodes.at(-1).kind = isFound(target) ? 'goal' : 'turn';
  ahead.forEach((link, i) => {
    if (i === 0 && nodes[fork]?.link.function === link.function) {
      nodes[fork].link = { ...nodes[fork].link, toward: link.toward };
    } else {
      const from = i === 0 ? -1 : nodes.length === chain.length ? fork : nodes.length - 1;
      nodes.push({ link, from, kind: 'ahead' });
    }
  });
  if (nodes.length === 0 && goal.file) {
    nodes.push({ link: { ...goal, first: goal.line - 2, last: goal.line + 2 }, from: -1, kind: 'ahead' });
  }
  return nodes;
}

// layOut fills rows from the left. A node that is not called by its neighbour starts a new row.
function layOut(nodes, width) {
  let [x, y] = [2, 2];
  nodes.forEach((node, i) => {
    const letters = Math.max(node.link.function.length, place(node.link).length);
    node.width = Math.min(width, Math.max(box.leastWidth, Math.min(letters, box.mostLetters) * box.character + 24));
    if (i > 0 && (x + node.width > width + 2 || node.from !== i - 1)) [x, y] = [2, y + box.height + box.gapY];
    Object.assign(node, { x, y });
    x += node.width + box.gapX;
  });
  return y + box.height + 2;
}

function arrow(from, to) {
  const middle = to.x + to.width / 2;
  const path = from.y === to.y
    ? `M${from.x + from.width} ${to.y + box.height / 2} H${to.x - 3}`
    : `M${from.x + from.width / 2} ${from.y + box.height} V${to.y - box.gapY / 2 - 2} H${middle} V${to.y - 3}`;
  return svg('path', { d: path, class: `arrow ${to.kind}`, 'marker-end': 'url(#head)' });
}

function chainBox(node, choose) {
  const room = Math.floor((node.width - 20) / box.character);
  const group = svg('g', { class: `node ${node.kind}`, transform: `translate(${node.x} ${node.y})`, tabindex: 0, role: 'button' },
    svg('title', {}, `${node.link.function} at ${node.link.file}:${node.link.line}`),
    svg('rect', { width: node.width, height: box.height, rx: 8 }),
    svg('text', { x: 11, y: 19, class: 'name' }, clip(node.link.function, room)),
    svg('text', { x: 11, y: 36, class: 'place' }, clip(place(node.link), room + 1)));
  group.addEventListener('click', () => choose(node));
  group.addEventListener('keydown', (event) => event.key === 'Enter' && choose(node));
  node.element = group;
  return group;
}

function chainPicture(nodes, width, choose) {
  const height = layOut(nodes, width - 4);
  const head = svg('marker', { id: 'head', viewBox: '0 0 8 8', refX: 6, refY: 4, markerWidth: 5, markerHeight: 5, orient: 'auto' },
    svg('path', { d: 'M0 0 L8 4 L0 8 z', class: 'head' }));
  return svg('svg', { class: 'chain', viewBox: `0 0 ${width} ${height}`, 'aria-label': 'call chain' }, head,
    nodes.filter((node) => node.from >= 0).map((node) => arrow(nodes[node.from], node)),
    nodes.map((node) => chainBox(node, choose)));
}

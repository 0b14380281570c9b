// Helpers for building the page. Strings only ever become text nodes.

const results = JSON.parse(document.getElementById('results').textContent);

// plain spells out control characters, and those that reorder text.
function plain(text) {
  const spell = (c) => '\\u' + c.codePointAt(0).toString(16).padStart(4, '0');
  return String(text).replace(/[^\P{Cc}\t]|\p{Cf}/gu, spell);
}

function fill(node, children) {
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node) node.append(child);
    else if (child || child === 0) node.append(plain(child));
  }
  return node;
}

// html makes an element from 'tag.class.class'. Empty children are left out.
function html(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const node = document.createElement(tag);
  for (const name of classes.filter(Boolean)) node.classList.add(name);
  return fill(node, children);
}

function svg(tag, attributes, ...children) {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return fill(node, children);
}

function card(title, aside, ...body) {
  return html('section.card', html('header', html('h2', title), html('span.aside', aside)), body);
}

function place(frame) {
  return frame.file ? `${frame.file.split('/').pop()}:${frame.line}` : 'unknown line';
}

function samePlace(frame, file, line) {
  return Boolean(frame) && frame.file === file && frame.line === line;
}

function clip(text, length) {
  return text.length > length ? text.slice(0, length - 1) + '…' : text;
}

function count(n, one, many = one + 's') {
  return `${n.toLocaleString('en')} ${n === 1 ? one : many}`;
}

function duration(seconds) {
  if (seconds < 1) return `${Number((seconds * 1000).toPrecision(3))} ms`;
  if (seconds < 120) return `${Number(seconds.toPrecision(3))} s`;
  return `${Number((seconds / 60).toPrecision(3))} min`;
}

function isFound(target) {
  return target.status === 'reached' || target.status === 'reproduced';
}

// tone names the class that colours a verdict.
function tone(target) {
  if (isFound(target)) return 'good';
  return target.status === 'unreachable' ? 'neutral' : 'bad';
}

// tailFirst shows a name that is cut on the left if it is too long, since paths differ at their ends.
function tailFirst(name) {
  return html('span.name.tail', html('bdi', name));
}

// The input against its seed.

const hues = 8;

function decode(base64) {
  return Array.from(atob(base64 ?? ''), (c) => c.charCodeAt(0));
}

function hex(value, digits = 2) {
  return value.toString(16).padStart(digits, '0');
}

// changesOf groups a target's edits by the branch that forced them, in the order of the search.
function changesOf(target) {
  const byBranch = new Map();
  for (const edit of [...(target.detail?.edits ?? [])].sort((a, b) => a.step - b.step)) {
    const key = edit.branch ? `${edit.branch.file}:${edit.branch.line}` : '';
    if (!byBranch.has(key)) byBranch.set(key, { number: byBranch.size + 1, branch: edit.branch, edits: [] });
    byBranch.get(key).edits.push({ ...edit, was: decode(edit.was) });
  }
  return [...byBranch.values()];
}

// tie gives a node the colour of a change. All that share it light up together.
function tie(node, change) {
  node.classList.add(change.branch ? `hue${(change.number - 1) % hues}` : 'mutated');
  node.dataset.change = change.number;
  const light = (on) => () => {
    for (const other of document.querySelectorAll(`[data-change="${change.number}"]`)) other.classList.toggle('lit', on);
  };
  node.addEventListener('mouseenter', light(true));
  node.addEventListener('mouseleave', light(false));
  return node;
}

function chip(change) {
  return tie(html('span.chip', change.number), change);
}

function byteCell(part, within, value, changes, tested) {
  const offset = part.start + within;
  const cell = html(`span.byte.${tested.has(offset) ? 'tested' : ''}`, html('b', hex(value)));
  cell.title = `byte ${within}`;
  for (const change of changes) {
    const edit = change.edits.find((e) => offset >= e.offset && offset < e.offset + e.length);
    if (!edit) continue;
    const was = edit.was[offset - edit.offset];
    cell.append(html('small', was === undefined ? '+' : hex(was)));
    cell.classList.add(was === undefined && value === 0 ? 'padding' : 'changed');
    cell.title += change.branch ? `, for the branch at ${plain(place(change.branch))}` : ', by mutation';
    tie(cell, change);
  }
  return cell;
}

function hexRows(part, changes, tested) {
  const rows = part.name ? [html('div.part', plain(part.name))] : [];
  let next = 0;
  const skipTo = (offset) => offset > next && rows.push(html('div.gap', `⋯ ${count(offset - next, 'byte')}`));
  for (const { offset, bytes: encoded } of part.rows) {
    const bytes = decode(encoded);
    const text = bytes.map((b) => (b >= 32 && b < 127 ? String.fromCharCode(b) : '·')).join('');
    skipTo(offset);
    rows.push(html('div.row', html('span.offset', hex(offset, 4)),
      html('span.bytes', bytes.map((b, i) => byteCell(part, offset + i, b, changes, tested))), html('span.text', text)));
    next = offset + bytes.length;
  }
  skipTo(part.length);
  return rows;
}

function spellOffsets(edits) {
  const runs = [];
  for (const { offset, length } of [...edits].sort((a, b) => a.offset - b.offset)) {
    if (runs.at(-1)?.last !== offset - 1) runs.push({ first: offset });
    runs.at(-1).last = offset + length - 1;
  }
  const one = runs.length === 1 && runs[0].first === runs[0].last;
  return (one ? 'byte ' : 'bytes ') + runs.map((run) => (run.first < run.last ? `${run.first}–${run.last}` : run.first)).join(', ');
}

// spellPlaces tells which bytes of each part some edits touch. One just before a part is to its presence.
function spellPlaces(edits, parts) {
  if (!parts[0].name) return spellOffsets(edits);
  return parts.flatMap(({ name, start, length }) => {
    const near = edits.filter((e) => e.offset < start + length && e.offset + e.length >= start);
    const inside = near.map((e) => {
      const offset = Math.max(e.offset, start);
      return { offset: offset - start, length: Math.min(e.offset + e.length, start + length) - offset };
    }).filter((e) => e.length > 0);
    return near.length > 0 ? [plain(name) + (inside.length > 0 ? ` ${spellOffsets(inside)}` : '')] : [];
  }).join('; ');
}

function changeRow(change, parts) {
  const bytes = html('span.range', spellPlaces(change.edits, parts));
  const why = change.branch ? [html('span.place', place(change.branch)), snippet(change.branch)] : html('span.place', 'mutation');
  return tie(html('div.change', chip(change), bytes, why), change);
}

function inputCard(target, changes) {
  if (!target.bytes) return null;
  const { steps = 0, seed_length: seed = 0 } = target.detail ?? {};
  const { parts = [{ start: 0, ...target.bytes }] } = target.bytes;
  const size = parts[0].name ? '' : ` of ${seed.toLocaleString('en')}`;
  const origin = steps > 0 ? `${count(steps, 'step')} from a seed${size}` : 'from a seed';
  const tested = new Set(target.bytes.tested);
  const notes = [changes.length > 0 && 'Under a changed byte is the seed’s; + marks a new one.', tested.size > 0 && 'The condition reads the outlined bytes.'];
  return card(isFound(target) ? 'Input' : 'Closest input', `${count(target.bytes.length, 'byte')}, ${origin}`,
    target.bytes.length > 0 || parts[0].name ? html('div.hex', parts.flatMap((part) => hexRows(part, changes, tested))) : html('p.empty', 'The input is empty.'),
    changes.length > 0 && html('div.changes', changes.map((change) => changeRow(change, parts))),
    notes.some(Boolean) && html('footer', notes.filter(Boolean).join(' ')));
}

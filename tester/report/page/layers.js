// Lays out a directed graph in layers, from the top down. Lines and labels get cells of their own,
// so they cross no node. A link's `from` and `to` are nodes, or the sheet's TOP or BOTTOM edge.

const TOP = 'top';
const BOTTOM = 'bottom';
const CELL_GAP = 14;
const SWEEPS = 12;

const isEdgeOfSheet = (end) => end === TOP || end === BOTTOM;
const mean = (values) => total(values) / values.length;

// Gives each node a `rank`, so that only links that close a cycle lead upwards. Earlier nodes are
// preferred as starts.
function rankNodes(nodes, links) {
  const inner = links.filter(({from, to}) => !isEdgeOfSheet(from) && !isEdgeOfSheet(to));
  const finished = [];
  const seen = new Set();
  const visit = (node) => {
    if (seen.has(node)) return;
    seen.add(node);
    for (const {from, to} of inner) if (from === node) visit(to);
    node.finish = finished.push(node);
  };
  nodes.forEach(visit);
  const neighbours = (node) =>
      inner.flatMap(({from, to}) => (from === node ? [to] : to === node ? [from] : []));
  for (const node of finished.toReversed()) {
    const above = neighbours(node).filter(({finish}) => finish > node.finish);
    node.rank = largest(above.map(({rank}) => rank + 1));
  }
  for (const node of nodes.filter(({rank}) => rank === 0)) {
    const below = neighbours(node).map(({rank}) => rank - 1);
    if (below.length > 0) node.rank = Math.min(...below);
  }
}

const leadsDown = ({from, to}) =>
    from === TOP || to === BOTTOM || (from !== BOTTOM && to !== TOP && from.rank < to.rank);

// Nodes lie in even layers and labels in odd ones. Gives each link its `cells`, from its start on.
function fillLayers(nodes, links) {
  const layers = Array.from({length: 2 * largest(nodes.map(({rank}) => rank)) + 5}, () => []);
  const add = (cell, layer) => {
    layers[layer].push(Object.assign(cell, {layer, up: [], down: []}));
    return cell;
  };
  const blank = (layer) => add({left: 0, right: 0, height: 0}, layer);
  for (const node of nodes) add(node, 2 * node.rank + 2);
  for (const link of links) {
    const [first, last] = [link.from, link.to].map(
        (end) => (isEdgeOfSheet(end) ? blank(end === TOP ? 0 : layers.length - 1) : end));
    const step = leadsDown(link) ? 1 : -1;
    link.cells = [first];
    for (let at = first.layer + step; at !== last.layer; at += step) link.cells.push(blank(at));
    link.cells.push(last);
    if (link.label) Object.assign(link.cells[1], {right: link.label[0], height: link.label[1]});
    link.cells.slice(1).forEach((cell, at) => {
      const before = link.cells[at];
      const shift = (before === first ? link.fromShift ?? 0 : 0) -
          (cell === last ? link.toShift ?? 0 : 0);
      before[step > 0 ? 'down' : 'up'].push({cell, shift: -shift});
      cell[step > 0 ? 'up' : 'down'].push({cell: before, shift});
    });
  }
  return layers;
}

function crossingsBelow(layer) {
  const ends = layer.flatMap(({down}) => down.map(
      ({cell, shift}) => [cell.x, shift]).sort((a, b) => b[1] - a[1] || a[0] - b[0]));
  return total(ends.map(([x], at) => ends.slice(0, at).filter(([it]) => it > x).length));
}

// The positions nearest to `wanted` that keep their order, each `gaps[i]` after the one before.
function spaced(wanted, gaps) {
  let start = 0;
  const starts = gaps.map((gap) => (start += gap));
  const blocks = [];
  wanted.forEach((position, at) => {
    const block = {sum: position - starts[at], count: 1};
    while (blocks.at(-1)?.sum / blocks.at(-1)?.count > block.sum / block.count) {
      const {sum, count} = blocks.pop();
      block.sum += sum;
      block.count += count;
    }
    blocks.push(block);
  });
  return blocks.flatMap(({sum, count}) => Array(count).fill(sum / count))
      .map((position, at) => position + starts[at]);
}

// Moves a layer's cells towards their neighbours on `sides`.
function pull(layer, sides, mayReorder = false) {
  for (const cell of layer) {
    const pulls = sides.flatMap((side) => cell[side]).map(({cell: {x}, shift}) => x + shift);
    cell.wanted = pulls.length > 0 ? mean(pulls) : cell.x ?? 0;
  }
  if (mayReorder) layer.sort((a, b) => a.wanted - b.wanted);
  const gaps = layer.map((cell, at) => (layer[at - 1]?.right ?? 0) + CELL_GAP + cell.left);
  spaced(layer.map(({wanted}) => wanted), gaps).forEach((x, at) => { layer[at].x = x; });
}

// Swaps neighbours whose lines then cross less.
function untangle(layer) {
  const crossings = (left, right) => ['up', 'down'].flatMap((side) => left[side].flatMap(
      (a) => right[side].filter((b) => (a.cell.x - b.cell.x || a.shift - b.shift) > 0))).length;
  for (let at = 1; at < layer.length; ++at) {
    const [left, right] = [layer[at - 1], layer[at]];
    if (crossings(right, left) >= crossings(left, right)) continue;
    [layer[at - 1], layer[at], left.x, right.x] = [right, left, right.x, left.x];
  }
}

function orderLayers(layers) {
  let best = {crossings: Infinity};
  for (let sweep = 0; sweep < SWEEPS && best.crossings > 0; ++sweep) {
    const downwards = sweep % 2 === 0;
    for (const layer of downwards ? layers : layers.toReversed()) {
      pull(layer, [downwards ? 'up' : 'down'], true);
    }
    layers.forEach(untangle);
    const crossings = total(layers.map(crossingsBelow));
    if (crossings < best.crossings) best = {crossings, layers: layers.map((layer) => [...layer])};
  }
  return best.layers;
}

// Brings as many of a link's cells into one line as their neighbours leave room for.
function straighten({cells, fromShift, toShift}, layers) {
  const runs = [];
  for (const cell of cells.filter(({rank}) => rank === undefined)) {
    const layer = layers[cell.layer];
    const [before, after] = [-1, 1].map((side) => layer[layer.indexOf(cell) + side]);
    const low = before ? before.x + before.right + CELL_GAP : -Infinity;
    const high = after ? after.x - after.left - CELL_GAP - cell.right : Infinity;
    if (!(runs.at(-1)?.low <= high && low <= runs.at(-1).high)) runs.push({low, high, cells: []});
    const run = runs.at(-1);
    Object.assign(run, {low: Math.max(low, run.low), high: Math.min(high, run.high)});
    run.cells.push(cell);
  }
  const ports = [cells[0].x + fromShift, cells.at(-1).x + toShift].filter(Number.isFinite);
  for (const run of runs) {
    const x = clamp(ports[0] ?? mean(run.cells.map((cell) => cell.x)), run.low, run.high);
    for (const cell of run.cells) cell.x = x;
  }
}

// A node has a `rank`, a `height`, and reaches `left` and `right` of its axis. A link may have a
// `label` of [width, height], which lies in its second cell, and may leave and meet its nodes
// `fromShift` and `toShift` off their axes. Sets each cell's `x` and the `top` and `bottom` of its
// layer, and returns the size of the whole.
function arrangeInLayers(nodes, links) {
  const layers = orderLayers(fillLayers(nodes, links));
  for (let sweep = 0; sweep < 2 * SWEEPS; ++sweep) {
    for (const layer of sweep % 2 ? layers : layers.toReversed()) pull(layer, ['up', 'down']);
  }
  for (const link of [...links, ...links]) straighten(link, layers);
  const cells = layers.flat();
  const margin = largest(cells.map(({x, left}) => left - x), -Infinity) + CELL_GAP;
  for (const cell of cells) cell.x += margin;
  let top = 0;
  for (const layer of layers) {
    const bottom = top + largest(layer.map(({height}) => height));
    for (const cell of layer) Object.assign(cell, {top, bottom});
    const sideways = layer.flatMap(
        ({x, down}) => down.map(({cell, shift}) => Math.abs(cell.x + shift - x)));
    top = bottom + (sideways.length > 0 ? clamp(largest(sideways) / 5, 13, 40) : 5);
  }
  return {width: largest(cells.map(({x, right}) => x + right)) + CELL_GAP, height: top};
}

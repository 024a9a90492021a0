// Where a statechart's states and arrows go. Each region is laid out in layers, and regions lie
// side by side. An arrow that crosses borders is joined from a piece in each region on its way.
//
// A frame is a rectangle at `x` and `y` in its `outer` frame.

const NONE = -1;
const TEXT_LINE = 13;
const LONGEST_LINE = 28;
const MOST_LINES = 5;
const LOOP_REACH = 22;

const MARKER_SIZES = {
  'initial': [12, 12], 'junction': [10, 10], 'choice': [20, 20], 'final': [18, 18],
  'fork': [64, 5], 'join': [64, 5],
};

const ruler = document.createElement('canvas').getContext('2d');
ruler.font = `11px ${getComputedStyle(document.documentElement).getPropertyValue('--mono')}`;
const widthOf = (lines) => largest(lines.map((line) => ruler.measureText(line).width));

function inLines(text) {
  return inRows(text.split(/\s+/), LONGEST_LINE, MOST_LINES)
      .map((line) => shortened(line, LONGEST_LINE + 12));
}

function arrowText({triggers, guard, effect}) {
  return [triggers, guard && `[${guard}]`, effect && `/ ${effect}`].filter(Boolean).join(' ');
}

function onPage(frame, [x, y]) {
  return frame ? onPage(frame.outer, [x + frame.x, y + frame.y]) : [x, y];
}

class Nesting {
  boxes = [];     // A frame for each vertex.
  dividers = [];  // The frames of regions that have another to their left.

  constructor(chart) {
    this.chart = chart;
    this.wires = chart.transitions.flatMap((it, transition) => it.targets.map((target, at) => (
      {transition, target, lines: at === 0 ? inLines(arrowText(it)) : [], pieces: []})));
    this.whole = {x: 0, y: 0};
    this.fillRegions(this.whole, NONE, 0, this.wires.map((wire) => ({
      wire, source: chart.transitions[wire.transition].source, target: wire.target, order: 0,
    })), 1);
  }

  // The vertex directly in or on `state` that is or holds `vertex`.
  childOf(state, vertex) {
    const {parent} = this.chart.vertices[vertex];
    return parent === state ? vertex : this.childOf(state, parent);
  }

  // What is on a border is drawn inside, in the region of a vertex that it is joined to.
  regionOf(state, vertex) {
    const {vertices, transitions, top} = this.chart;
    const child = this.childOf(state, vertex);
    if (vertices[child].region !== NONE) return vertices[child].region;
    const joined = transitions.map(({source, targets}) => [source, ...targets])
        .filter((ends) => ends.includes(child)).flat().map((end) => vertices[end])
        .find(({parent, region}) => parent === state && region !== NONE);
    return joined?.region ?? (vertices[state]?.regions ?? top)[0] ?? NONE;
  }

  // A way is a wire's part within `state`: its ends are vertices, TOP or BOTTOM. The part with
  // `order` 0 has the label, and the others come before or after it.
  fillRegions(box, state, top, ways, depth) {
    const children = [...this.chart.vertices.keys()].filter(
        (vertex) => this.chart.vertices[vertex].parent === state);
    const regions = new Map([...groupBy(children, (vertex) => this.regionOf(state, vertex))].map(
        ([region, vertices]) => [region, {outer: box, y: top, vertices, ways: []}]));
    for (const way of ways) {
      const [from, to] = [way.source, way.target].map(
          (end) => (isEdgeOfSheet(end) ? null : regions.get(this.regionOf(state, end))));
      if (from && to && from !== to) {
        from.ways.push({...way, target: BOTTOM});
        to.ways.push({...way, source: BOTTOM, order: 0.5});
      } else {
        (from ?? to).ways.push(way);
      }
    }
    const frames = [...regions.values()];
    for (const frame of frames) this.fillRegion(frame, state, depth);
    const needed = total(frames.map(({width}) => width));
    box.width = Math.max(box.width ?? 0, needed);
    box.height = top + largest(frames.map(({height}) => height));
    let x = (box.width - needed) / 2;
    for (const frame of frames) {
      Object.assign(frame, {x, height: box.height - top});
      x += frame.width;
      for (const way of frame.ways) way.offset = frame.x + way.port - box.width / 2;
    }
    this.dividers.push(...frames.slice(1));
  }

  fillRegion(frame, state, depth) {
    const isStart = (vertex) => this.chart.vertices[vertex].kind === 'initial';
    const nodes = new Map(frame.vertices.toSorted((a, b) => isStart(b) - isStart(a)).map(
        (vertex) => [vertex, {vertex, outer: frame, inner: [], loops: []}]));
    const links = [];
    for (const way of frame.ways) {
      const {wire, source, target} = way;
      const [from, to] = [source, target].map(
          (end) => (isEdgeOfSheet(end) ? end : nodes.get(this.childOf(state, end))));
      if (from !== to) {
        const labelled = way.order === 0 && wire.lines.length > 0;
        const label = labelled && [widthOf(wire.lines) + 5, wire.lines.length * TEXT_LINE];
        links.push({way, from, to, label});
      } else if (source === from.vertex && target === source) {
        from.loops.push(wire);
      } else {
        from.inner.push({...way, source: source === from.vertex ? TOP : source,
                         target: target === from.vertex ? BOTTOM : target});
      }
    }
    rankNodes([...nodes.values()], links);
    for (const link of links) {
      const {way: {wire, source, target}, from, to} = link;
      const [exit, entry] = leadsDown(link) ? [BOTTOM, TOP] : [TOP, BOTTOM];
      if (from.inner && source !== from.vertex) {
        from.inner.push(link.leaving = {wire, source, target: exit, order: -depth});
      }
      if (to.inner && target !== to.vertex) {
        to.inner.push(link.entering = {wire, source: entry, target, order: depth});
      }
    }
    for (const node of nodes.values()) this.measure(node, depth);
    for (const link of links) {
      Object.assign(link, {fromShift: link.leaving?.offset, toShift: link.entering?.offset});
    }
    Object.assign(frame, arrangeInLayers([...nodes.values()], links));
    for (const node of nodes.values()) this.settle(node, links);
    for (const link of links) this.trace(link, frame);
  }

  // Makes the vertex's box, and gives `node` room for it and its loops.
  measure(node, depth) {
    const {vertices, transitions} = this.chart;
    const {kind, name, lines, marks} = vertices[node.vertex];
    const box = this.boxes[node.vertex] = node.box = {outer: node.outer, lines: [], title: ''};
    const loopsHeight = total(node.loops.map(Nesting.loopHeight));
    if (kind === 'state') {
      box.title = shortened(name, 48);
      box.lines = [
        ...[...marks.map((mark) => `«${mark}»`), ...lines].map((text) => ({text})),
        ...transitions.map((it, transition) => ({...it, transition, text: arrowText(it)}))
            .filter(({source, targets}) => source === node.vertex && targets.length === 0),
      ].flatMap(({text, transition}) => inLines(text).map(
          (line, at) => ({text: at > 0 ? `  ${line}` : line, transition})));
      box.head = 26 + box.lines.length * TEXT_LINE;
      box.width = 20 + Math.max(36, widthOf([box.title]) * 1.1,
                                widthOf(box.lines.map(({text}) => text)));
      this.fillRegions(box, node.vertex, box.head, node.inner, depth + 1);
      box.isComposite = box.height > box.head;
      if (!box.isComposite) box.height = Math.max(box.height, loopsHeight);
    } else {
      [box.width, box.height] = MARKER_SIZES[kind] ?? [20, 20];
      if (/final|point/.test(kind)) box.title = shortened(name, LONGEST_LINE);
    }
    const beside = node.loops.map(({lines}) => LOOP_REACH + 4 + widthOf(lines));
    if (kind !== 'state' && box.title) beside.push(widthOf([box.title]) + 6);
    Object.assign(node, {left: box.width / 2, right: box.width / 2 + largest(beside),
                         height: Math.max(box.height, loopsHeight)});
  }

  static loopHeight({lines}) { return Math.max(1, lines.length) * TEXT_LINE + 11; }

  // Places the box with its loops, and spreads the arrows that end at it along its two edges.
  settle(node, links) {
    const {box} = node;
    Object.assign(box, {x: node.x - node.left, y: (node.top + node.bottom - node.height) / 2});
    let y = 0;
    for (const wire of node.loops) {
      const height = Nesting.loopHeight(wire);
      wire.loop = {frame: box, at: [box.width, y + height / 2]};
      wire.label = {frame: box, at: [box.width + LOOP_REACH + 2, y + 5]};
      y += height;
    }
    const reach = box.width > 24 ? box.width / 2 - 9 : 0;
    for (const side of [-1, 1]) {
      const ends = links.flatMap((link) => [
        link.from === node && !link.leaving && {link, key: 'fromShift', next: link.cells[1]},
        link.to === node && !link.entering && {link, key: 'toShift', next: link.cells.at(-2)},
      ]).filter((end) => end && end.next.layer === node.layer + side)
          .sort((a, b) => a.next.x - b.next.x);
      const gap = Math.min(CELL_GAP, 2 * reach / Math.max(1, ends.length - 1));
      spaced(ends.map(({next}) => clamp(next.x - node.x, -reach, reach)), ends.map(() => gap))
          .forEach((shift, at) => {
            ends[at].link[ends[at].key] =
                clamp(shift, at * gap - reach, reach - (ends.length - 1 - at) * gap);
          });
    }
  }

  trace(link, frame) {
    const {way, cells} = link;
    const down = leadsDown(link);
    // From the end of the link to the side of its layer.
    const stub = (cell, shift, isUpper) => {
      if (!cell.box) {
        way.port = cell.x;
        return [[cell.x, isUpper ? 0 : BOTTOM], [cell.x, cell.top]];
      }
      const {y, height} = cell.box;
      return [[cell.x + shift, isUpper ? y + height : y],
              [cell.x + shift, isUpper ? cell.bottom : cell.top]];
    };
    const middle = cells.slice(1, -1).flatMap(
        ({x, top, bottom}) => (down ? [[x, top], [x, bottom]] : [[x, bottom], [x, top]]));
    way.wire.pieces.push({frame, order: way.order, points: [
      ...stub(cells[0], link.fromShift, down), ...middle,
      ...stub(cells.at(-1), link.toShift, !down).reverse()]});
    if (link.label) {
      const {x, top, bottom, height} = cells[1];
      way.wire.label = {frame, at: [x + 5, (top + bottom - height) / 2]};
    }
  }

  // From its source to its target, on the page. Each point is straight above or below the last, or
  // is reached by a bend.
  static pointsOf({pieces}) {
    return pieces.toSorted((a, b) => a.order - b.order).flatMap(({frame, points}) => points.map(
        ([x, y]) => onPage(frame, [x, y === BOTTOM ? frame.height : y])));
  }
}

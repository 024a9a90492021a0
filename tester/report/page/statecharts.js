// Draws statecharts, with what is unreachable and with where a run has got to.

const MOST_DRAWN_PARTS = 400;

function arrowHead([x, y], [dx, dy]) {
  const barb = (side) => rounded(x - 8 * dx + 3.5 * side * dy, y - 8 * dy + 3.5 * side * dx);
  return svgPath('head', `M${rounded(x, y)}L${barb(1)}L${barb(-1)}z`);
}

function wireShapes(wire) {
  if (wire.loop) {
    const [x, y] = onPage(wire.loop.frame, wire.loop.at);
    return [svgPath('wire', `M${rounded(x, y - 6)}h${LOOP_REACH - 10}a6 6 0 0 1 0 12H${x}`),
            arrowHead([x, y + 6], [-1, 0])];
  }
  const points = Nesting.pointsOf(wire);
  const bends = points.slice(1).map(([x, y], at) => {
    const [fromX, fromY] = points[at];
    return `C${rounded(fromX, (fromY + y) / 2)} ${rounded(x, (fromY + y) / 2)} ${rounded(x, y)}`;
  });
  const tip = points.at(-1);
  const [, before] = points.findLast(([, y]) => Math.abs(y - tip[1]) > 1);
  return [svgPath('wire', [`M${rounded(points[0])}`, ...bends]),
          arrowHead(tip, [0, Math.sign(tip[1] - before)])];
}

function markerShapes(kind, {width, height}) {
  const r = width / 2;
  const circle = (look, radius = r) => svg('circle', {class: look, cx: r, cy: r, r: radius});
  const cross = svgPath('stroke', 'M3 3L17 17M17 3L3 17');
  const letters = (text) => svg('text', {x: r, y: r + 4, 'text-anchor': 'middle'}, text);
  switch (kind) {
    case 'final': return [circle('body'), circle('solid', r - 4)];
    case 'choice': return svg('polygon', {class: 'body', points: '10,0 20,10 10,20 0,10'});
    case 'fork': case 'join': return svg('rect', {class: 'solid', width, height});
    case 'history': return [circle('body'), letters('H')];
    case 'deep history': return [circle('body'), letters('H*')];
    case 'entry point': return circle('body');
    case 'exit point': return [circle('body'), cross];
    case 'initial': case 'junction': return circle('solid');
    default: return cross;
  }
}

class ChartFigure {
  // `unreachable` is undefined if the search was not complete.
  constructor(chart, unreachable) {
    this.chart = chart;
    this.missed = {vertex: new Set(unreachable?.vertices),
                   transition: new Set(unreachable?.transitions)};
    this.parts = [];
    this.lit = {vertex: [], transition: []};
  }

  arrowName(transition) {
    const {source, targets} = this.chart.transitions[transition];
    const label = (vertex) => this.chart.vertices[vertex].label;
    return targets.length > 0 ? `${label(source)} → ${targets.map(label).join(', ')}` :
                                `in ${label(source)}`;
  }

  // A group for a vertex or a transition, which show() can light.
  part(sort, index, ...shapes) {
    const it = this.chart[sort === 'vertex' ? 'vertices' : 'transitions'][index];
    const missed = this.missed[sort].has(index);
    const words = sort === 'vertex' ? [`${it.kind} ${it.label}`, ...it.lines] :
        [this.arrowName(index), arrowText(it), it.kind === 'local' && it.kind];
    const node = svg(
        'g', {class: `${sort}${missed ? ' missed' : ''}`, 'data-index': index},
        svg('title', {}, [...words, it.place, missed && 'unreachable'].filter(Boolean).join('\n')),
        shapes);
    this.parts.push({sort, index, node});
    return node;
  }

  // Shapes and texts are apart, so that no arrow is drawn over a text.
  vertexShapes(box, index) {
    const {kind} = this.chart.vertices[index];
    const [x, y] = onPage(box, [0, 0]);
    const {width, height} = box;
    const moved = (...shapes) => svg('g', {transform: `translate(${rounded(x, y)})`}, shapes);
    if (kind !== 'state') {
      return {shape: this.part('vertex', index, moved(
          markerShapes(kind, box),
          box.title && svg('text', {x: width + 5, y: height / 2 + 4}, box.title) || null))};
    }
    const lines = box.lines.map(({text, transition}, at) => {
      const line = svgText('halo action', x + 10, y + 31 + at * TEXT_LINE, text);
      return transition === undefined ? line : this.part('transition', transition, line);
    });
    const title = box.isComposite || lines.length > 0 ?
        svgText('halo name', x + 10, y + 17, box.title, 'start') :
        svgText('halo name', x + width / 2, y + (height / 2 + 4), box.title, 'middle');
    return {
      shape: this.part('vertex', index, moved(
          svg('rect', {class: 'body', width, height, rx: 8}),
          box.isComposite && svgPath('border', `M0 ${box.head}h${width}`))),
      text: [this.part('vertex', index, title), lines],
    };
  }

  drawing() {
    const {boxes, wires, dividers, whole: {width, height}} = new Nesting(this.chart);
    const vertices = boxes.map((box, index) => this.vertexShapes(box, index));
    const labels = wires.filter(({lines}) => lines.length > 0).map(({transition, lines, label}) => {
      const [x, y] = onPage(label.frame, label.at);
      return this.part('transition', transition, lines.map(
          (line, at) => svgText('halo', x, y + 10 + at * TEXT_LINE, line)));
    });
    const shapes = [
        vertices.map(({shape}) => shape),
        dividers.map((it) => svgPath('divider', `M${rounded(onPage(it, [0, 0]))}v${it.height}`)),
        wires.map((wire) => this.part('transition', wire.transition, wireShapes(wire))),
        vertices.map(({text}) => text), labels];
    this.show(this.lit);
    return {shapes, width, height, least: 0.7, room: Math.max(200, width * 0.85 + 34)};
  }

  tables() {
    const reached = (sort, index) =>
        this.missed[sort].has(index) && html('b', {class: 'toned fail'}, 'unreachable');
    return [
      table(['State', 'Actions', 'Place', ''], this.chart.vertices.flatMap(
          ({kind, label, lines, place}, at) => (/^(final|state)$/.test(kind) ?
              [[label, lines.join('; '), place, reached('vertex', at)]] : []))),
      table(['Transition', 'Label', 'Place', ''], this.chart.transitions.map(
          (it, at) => [this.arrowName(at), arrowText(it), it.place, reached('transition', at)])),
    ];
  }

  card(open) {
    const {name, vertices, transitions} = this.chart;
    const missed = [[this.missed.vertex.size, 'state'], [this.missed.transition.size, 'transition']]
        .filter(([count]) => count > 0).map(([count, noun]) => counted(count, noun));
    this.caption = soft();
    const summary = [
      name, missed.length > 0 &&
          html('span', {class: 'soft toned fail'}, `${missed.join(' and ')} unreachable`),
      this.caption];
    const fits = Math.max(vertices.length, transitions.length) <= MOST_DRAWN_PARTS;
    this.node = drawingCard(
        {look: 'automaton statechart', summary, label: `The statechart ${name}`,
         open: open || missed.length > 0},
        folded({class: 'list'}, 'As tables', () => this.tables()), fits && (() => this.drawing()));
    return this.node;
  }

  // `lit` lists each `vertex` that is active and each `transition` that was just taken.
  show(lit) {
    this.lit = lit;
    for (const {sort, index, node} of this.parts) {
      node.classList.toggle('lit', lit[sort].includes(index));
    }
  }
}

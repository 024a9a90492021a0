// A run as a message sequence chart. Each row is one object's step: the event that it took, drawn
// from the sender, and then the states that it is in and what it sent.

const MOST_ROWS = 500;
const NARROWEST_LANE = 104;
const NUMBER_LANE = 34;

class Sequence {
  // `choose` is called with the position of the step that the reader picks.
  constructor(design, trace, choose) {
    Object.assign(this, {design, trace, choose, hidesIgnored: false});
    this.first = Math.max(0, trace.steps.length - MOST_ROWS);
    this.node = html('div', {class: 'sequence', tabindex: 0, role: 'listbox', 'aria-label': 'Steps',
                             keydown: (event) => this.press(event)});
    const involved = trace.steps.flatMap(
        ({object, cause, sender}) => (cause === 'event' ? [object, sender] : [object]));
    this.lanes = [...new Set(involved)].sort((a, b) => a - b);
    this.draw();
  }

  nameOf(object) { return object === NONE ? 'outside' : this.design.objects[object].name; }

  // The innermost active states, and below them the rest of what the step did.
  wordsOf({object, outcome, states, sent, remarks}) {
    const {objects, charts, events} = this.design;
    const {vertices} = charts[objects[object].chart];
    const leaves = states.filter((state) => !states.some((it) => vertices[it].parent === state));
    const notes = [...remarks];
    sent.forEach(([event, to, remarksBefore], sendsBefore) => notes.splice(
        remarksBefore + sendsBefore, 0,
        `sends ${events[event]}${to === NONE ? '' : ` to ${this.nameOf(to)}`}`));
    return {
      states: outcome === 'fired' ? leaves.map((it) => shortened(vertices[it].label, 40)) : [],
      notes: notes.flatMap(inLines),
    };
  }

  static labelOf({cause, label, outcome}) {
    if (cause === 'start') return '(starts)';  // A design may have an event named start.
    return shortened(label, 40) + ({ignored: ' (ignored)', deferred: ' (deferred)'}[outcome] ?? '');
  }

  // Gives each lane its `axis`, so far from the one before that no text reaches another lifeline.
  spreadLanes(rows) {
    const gaps = [...this.lanes, NONE].map(() => NARROWEST_LANE / 2);
    const need = (at, room) => { gaps[at] = Math.max(gaps[at], room); };
    this.lanes.forEach((object, at) => {
      const half = (lane) => widthOf([shortened(this.nameOf(this.lanes[lane]), 24)]) * 0.55 + 12;
      need(at, at > 0 ? Math.max(NARROWEST_LANE, half(at - 1) + half(at)) : half(at));
      need(at + 1, half(at));
    });
    for (const {step, states, notes} of rows) {
      const at = this.lanes.indexOf(step.object);
      const half = Math.max(widthOf(states) + 14, widthOf(notes)) / 2 + 6;
      need(at, half);
      need(at + 1, half);
      const from = step.cause === 'event' ? this.lanes.indexOf(step.sender) : at;
      if (Math.abs(from - at) > 1) continue;
      need(from < at ? at : at + 1, widthOf([Sequence.labelOf(step)]) + (from === at ? 34 : 22));
    }
    let x = NUMBER_LANE;
    this.axes = new Map(this.lanes.map((object, at) => [object, x += gaps[at]]));
    this.width = x + gaps.at(-1);
  }

  message(step) {
    const to = this.axes.get(step.object);
    const from = step.cause === 'event' ? this.axes.get(step.sender) : to;
    const text = (x, y, anchor) => svgText('halo', x, y, Sequence.labelOf(step), anchor);
    if (from === to) {
      return [svgPath('wire', `M${to} 7h14a5 5 0 0 1 0 10h-14`), arrowHead([to, 17], [-1, 0]),
              text(to + 24, 16, 'start')];
    }
    const way = Math.sign(to - from);
    return [svgPath('wire', `M${from} 18H${to}`), arrowHead([to, 18], [way, 0]),
            text(to - 12 * way, 13, way > 0 ? 'end' : 'start')];
  }

  row({step, at, states, notes}) {
    const x = this.axes.get(step.object);
    const boxHeight = states.length > 0 ? states.length * TEXT_LINE + 6 : 0;
    const boxWidth = widthOf(states) + 14;
    const height = 27 + boxHeight + notes.length * TEXT_LINE;
    const centred = (lines, top, look) =>
        lines.map((line, index) => svgText(look, x, top + index * TEXT_LINE, line, 'middle'));
    const origin = step.sent_in === NONE ? '' : `, sent in step ${step.sent_in + 1}`;
    return svg(
        'svg', {class: `step ${step.outcome}`, width: this.width, height, role: 'option',
                'data-step': at, click: () => this.select(at)},
        svg('title', {}, `${this.nameOf(step.object)}: ${step.label}${origin}`),
        svgPath('lifeline', [...this.axes.values()].map((axis) => `M${axis} 0v${height}`)),
        svgText('soft', 6, 16, at + 1),
        svg('g', {class: 'transition'}, this.message(step)),
        boxHeight > 0 && svg('rect', {class: 'body', x: x - boxWidth / 2, y: 23, width: boxWidth,
                                      height: boxHeight, rx: 6}),
        centred(states, 36, 'state'), centred(notes, 34 + boxHeight, 'halo soft'));
  }

  draw() {
    const {steps, cycle, ending} = this.trace;
    const rows = steps.map((step, at) => ({step, at})).slice(this.first)
        .filter(({step}) => !this.hidesIgnored || step.outcome !== 'ignored')
        .map((row) => ({...row, ...this.wordsOf(row.step)}));
    this.spreadLanes(rows);
    this.rows = new Map(rows.map((row) => [row.at, this.row(row)]));
    const part = (isWanted) => [...this.rows].filter(([at]) => isWanted(at)).map(([, row]) => row);
    const heading = ([object, x]) => svgText(
        'name', x, 18, [svg('title', {}, this.nameOf(object)), shortened(this.nameOf(object), 24)],
        'middle');
    const earlier = () => {
      this.first = Math.max(0, this.first - MOST_ROWS);
      this.draw();
    };
    refill(this.node, html(
        'div', {style: `width: ${this.width + 4}px`},
        svg('svg', {class: 'lanes', width: this.width, height: 28}, [...this.axes].map(heading)),
        this.first > 0 &&
            html('button', {click: earlier}, `${counted(this.first, 'earlier step')}: show more`),
        part((at) => cycle === null || at < cycle),
        cycle !== null && html(
            'div', {class: 'cycle'},
            html('p', {class: 'soft'}, cycle < steps.length ?
                `From step ${cycle + 1} on, this repeats for ever` : 'Nothing more happens'),
            part((at) => at >= cycle))),
        ending && html('p', {class: 'ending toned'}, ending) || null);
    this.rows.get(this.selected)?.setAttribute('aria-selected', true);
  }

  select(at) {
    this.rows.get(this.selected)?.removeAttribute('aria-selected');
    this.selected = at;
    const row = this.rows.get(at);
    row?.setAttribute('aria-selected', true);
    if (row) reveal(row, this.node, 30);
    this.choose(at);
  }

  press(event) {
    const shown = [...this.rows.keys()];
    const next = {ArrowDown: shown.find((at) => at > this.selected),
                  ArrowUp: shown.findLast((at) => at < this.selected),
                  Home: shown[0], End: shown.at(-1)}[event.key];
    if (next === undefined) return;
    event.preventDefault();
    this.select(next);
  }
}

// Scrolls `pane`, and never the page, until `node` is in view with `margin` round it.
function reveal(node, pane, margin) {
  const [inner, outer] = [node, pane].map((it) => it.getBoundingClientRect());
  const above = inner.top - margin - outer.top;
  pane.scrollTop += Math.min(above, Math.max(0, inner.bottom + margin - outer.bottom));
}

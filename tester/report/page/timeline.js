// Rows over one time axis that zooms from the whole run down to nanoseconds.

const OVERVIEW_HEIGHT = 16;
const ROWS_TOP = 62;
const MOST_LISTED = 100;
let timelines = 0;

// A run's data, with its times as BigInts.
function readTrace(run, actions) {
  const optional = (time) => (time === null ? null : BigInt(time));
  const events = run.events.map((event) => readEvent(event, actions));
  const time = BigInt(run.time);
  const last = events.at(-1);
  const blamed = run.verdict === 'fail' && !run.silent && last?.direction === 'output' &&
      last.time === time;
  return {
    actions, events, time,
    verdict: run.verdict,
    gauges: run.gauges,
    dropped: events.length > 0 ? Math.max(0, run.inputs + run.outputs - events.length) : 0,
    culprit: blamed ? last : null,
    late: run.late_output && readEvent(run.late_output, actions),
    deadline: optional(run.deadline),
    windows: run.allowances.map(
        ({action, first, last}) => ({action, first: BigInt(first), last: optional(last)})),
  };
}

class Timeline {
  constructor(trace, plots) {
    this.trace = trace;
    this.times = BigInt64Array.from(trace.events, (event) => event.time);
    const series = plots.map(seriesPlot);
    this.rows = [...eventLanes(trace), ...trace.windows.map(windowLane), ...actionPlots(trace),
                 ...series];
    this.hasSeries = series.length > 0;
    this.stopped = trace.verdict === 'fail' || trace.verdict === 'inconclusive';
    this.edges = [trace.deadline, ...trace.windows.flatMap(({first, last}) => [first, last])]
                     .filter((time) => time !== null);
    this.first = trace.dropped > 0 ? this.times[0] : 0n;
    this.last = latest([trace.time, trace.late?.time ?? 0n, ...series.map((plot) => plot.end)]);
    this.limit = latest([this.last, ...this.edges]);
    this.clip = `clip${++timelines}`;
    this.build(series);
  }

  build(series) {
    const button = (text, key, label = text) => html(
        'button', {click: () => this.press(key), title: `Key: ${key}`, 'aria-label': label}, text);
    this.range = html('output', {class: 'soft'});
    this.pointed = html('p', {class: 'pointed soft'});
    this.list = html('details', {class: 'list events', toggle: () => this.drawList()});
    this.list.append(html('summary'), html('div'));
    this.chart = svg('svg', {
      class: 'chart', tabindex: 0, role: 'application',
      'aria-label': 'Timeline. Plus and minus zoom, the arrows move, and 0 shows the whole run.',
      keydown: (event) => {
        const plain = !event.ctrlKey && !event.metaKey && !event.altKey;
        if (plain && this.press(event.key)) event.preventDefault();
      },
      wheel: (event) => this.onWheel(event),
      dblclick: (event) => this.zoom(event.shiftKey ? 4 : 1 / 4, this.timeUnder(event)),
      pointerdown: (event) => this.onGrab(event),
      pointermove: (event) => this.onMove(event),
      lostpointercapture: () => { this.grab = null; },
    });
    this.node = html(
        'div', {class: 'card timeline'},
        html('div', {class: 'tools'}, button('+', '+', 'Zoom in'), button('−', '-', 'Zoom out'),
             button('Whole run', '0'), this.stopped && button('Last events', 'e'),
             this.miss() && button(`The miss: ${formatTime(this.miss().length)}`, 'm'), this.range),
        this.chart, this.pointed, series.map((plot) => plot.legend),
        this.trace.dropped > 0 && html('p', {class: 'soft dropped'}, `This shows the last ${
            counted(this.times.length, 'event')}. The ${grouped(this.trace.dropped)} before them ` +
            'are left out; --log keeps all.'),
        this.times.length > 0 && this.list);
  }

  // Call it once the node is in the document.
  start() {
    // A plot is about the whole run.
    this.press(this.stopped && this.times.length > 0 && !this.hasSeries ? 'e' : '0');
    new ResizeObserver(() => this.chart.clientWidth !== this.width && this.draw())
        .observe(this.node);
  }

  // The gap between the output at fault and the nearest time at which it was allowed.
  miss() {
    const event = this.trace.late ?? this.trace.culprit;
    if (!event) return null;
    const gaps = this.trace.windows.filter(({action}) => action === event.label)
        .map(({first, last}) => clamp(event.time, first, last ?? latest([first, event.time])))
        .map((edge) => ({from: earliest([edge, event.time]), to: latest([edge, event.time])}))
        .map((gap) => ({...gap, length: gap.to - gap.from}))
        .sort((a, b) => Number(a.length - b.length));
    return gaps[0]?.length > 0n ? gaps[0] : null;
  }

  // Returns whether the key means anything.
  press(key) {
    const step = (sign) => this.show(this.from + big(sign * this.span / 5), this.span);
    const actions = {
      '+': () => this.zoom(1 / 2), '=': () => this.zoom(1 / 2), '-': () => this.zoom(2),
      'ArrowLeft': () => step(-1), 'ArrowRight': () => step(1),
      '0': () => this.frame(this.first, this.last, 0.02),
      'e': () => this.showLastEvents(),
      'm': () => this.miss() && this.frame(this.miss().from, this.miss().to, 1),
      'n': () => this.centreOn(this.times[firstFrom(this.times, this.middle() + 1n)]),
      'p': () => this.centreOn(this.times[firstFrom(this.times, this.middle()) - 1]),
    };
    actions[key]?.();
    return Object.hasOwn(actions, key);
  }

  middle() { return this.from + big(this.span / 2); }

  centreOn(time) {
    if (time !== undefined) this.show(time - big(this.span / 2), this.span);
  }

  showLastEvents() {
    const from = this.times.length > 8 ? this.times.at(-8) : this.first;
    const end = latest([this.trace.time, this.trace.late?.time ?? 0n]);
    // A window that is far off would squeeze the events into a corner.
    const reach = end + 3n * latest([end - from, 1n]);
    this.frame(from, latest([end, ...this.edges.filter((time) => time <= reach)]), 0.08);
  }

  frame(from, to, margin) {
    const length = Number(to - from);
    const span = Math.max(length * (1 + 2 * margin), NARROWEST_VIEW);
    this.show(from - big((span - length) / 2), span);
  }

  // Without a pointer, it closes in on the verdict if that is in view.
  zoom(factor, anchor) {
    const {late, time} = this.trace;
    const target = late?.time ?? time;
    anchor ??= this.stopped && this.scale.shows(target) ? target : this.middle();
    const widest = Math.max(Number(this.limit - this.first) * 1.2, this.span, NARROWEST_VIEW);
    const span = Math.round(clamp(this.span * factor, NARROWEST_VIEW, widest));
    this.show(anchor - big(Number(anchor - this.from) * span / this.span), span);
  }

  show(from, span) {
    this.span = Math.round(span);
    const half = big(this.span / 2);
    this.from = clamp(from, this.first - half, this.limit - half);
    this.draw();
  }

  place(event) {
    const box = this.chart.getBoundingClientRect();
    return {x: event.clientX - box.left, y: event.clientY - box.top};
  }

  timeUnder(event) { return this.scale.timeAt(this.place(event).x); }

  // The wheel scrolls the page unless the reader has chosen the chart.
  onWheel(event) {
    if (!event.ctrlKey && document.activeElement !== this.chart) return;
    event.preventDefault();
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      this.show(this.from + big(event.deltaX * this.span / this.width), this.span);
      return;
    }
    const pixels = event.deltaY * (event.deltaMode === 0 ? 1 : 30);
    this.zoom(2 ** clamp(pixels / 150, -1, 1), this.timeUnder(event));
  }

  onGrab(event) {
    if (event.button !== 0) return;
    const {x, y} = this.place(event);
    this.grab = {x, from: this.from, overview: y <= OVERVIEW_HEIGHT};
    this.chart.setPointerCapture(event.pointerId);
    this.onMove(event);
  }

  onMove(event) {
    const {x, y} = this.place(event);
    if (this.grab?.overview) {
      this.centreOn(this.whole.timeAt(x));
    } else if (this.grab) {
      const share = (this.grab.x - x) / (this.scale.right - this.scale.left);
      if (share !== 0) this.show(this.grab.from + big(share * this.span), this.span);
    } else {
      const row = this.rows.find(({top, height}) => y >= top && y < top + height);
      refill(this.pointed, row?.describe(this.scale, x, y - row.top) ??
                               formatTime(this.scale.timeAt(x)));
    }
  }

  draw() {
    this.width = this.chart.clientWidth;
    const longest = Math.max(8, ...this.rows.map((row) => row.name?.length ?? 0));
    const left = Math.round(Math.min(longest * CHARACTER_WIDTH + 16, this.width / 4));
    const right = Math.max(this.width - 2, left + 50);
    const scale = this.scale = new Scale(this.from, this.span, left, right);
    this.whole = new Scale(this.first, Math.max(1, Number(this.last - this.first)), left, right);
    let bottom = ROWS_TOP;
    const backs = svg('g');
    const shapes = svg('g', {'clip-path': `url(#${this.clip})`});
    const names = svg('g');
    this.rows.forEach((row, index) => {
      row.top = bottom;
      bottom += row.height;
      const transform = `translate(0 ${row.top})`;
      const gutter = svg('g', {transform}, this.caption(row));
      if (row.name && index % 2 === 0) {
        backs.append(svg('rect', {class: 'stripe', y: row.top, width: right, height: row.height}));
      }
      shapes.append(svg('g', {transform}, row.draw(scale, gutter)));
      names.append(gutter);
    });
    this.chart.setAttribute('height', bottom + 20);
    refill(this.chart,
           svg('clipPath', {id: this.clip},
               svg('rect', {x: left, width: right - left, height: bottom})),
           backs, this.overview(), this.axis(bottom), this.moments(bottom), shapes, names);
    Object.assign(this.chart.dataset, {from: scale.start, to: scale.end});
    refill(this.range, `${roughTime(this.span)} in view`);
    refill(this.pointed, 'Drag to move. Double-click, or click and scroll, to zoom. ' +
                             'Keys: + − ← →, and n and p for the next and previous event.');
    this.drawList();
  }

  caption({name, title, tone}) {
    const {left, right} = this.scale;
    if (title) {
      return svg('text', {class: 'halo', x: left, y: 19, style: 'font-weight: 700'},
                 shortened(title, (right - left) / CHARACTER_WIDTH));
    }
    const shown = shortened(name, Math.floor((left - 8) / CHARACTER_WIDTH));
    return svgText(`toned ${tone}`, 6, 18, [shown, svg('title', {}, name)]);
  }

  overview() {
    const {whole, scale} = this;
    const inside = (time) => clamp(whole.x(time), whole.left, whole.right - 2);
    const marks = whole.columns(this.times).map(([from]) => `M${whole.x(this.times[from])} 4v8`);
    return [
      svgText('soft', 6, 12, 'whole run'),
      svg('rect', {class: 'stripe', x: whole.left, width: whole.right - whole.left,
                   height: OVERVIEW_HEIGHT}),
      svgPath('density', marks),
      svg('rect', {class: 'viewport', x: inside(scale.start), y: 0.5, height: OVERVIEW_HEIGHT - 1,
                   width: Math.max(2, inside(scale.end) - inside(scale.start))}),
    ];
  }

  axis(bottom) {
    const {scale} = this;
    const {base, times} = scale.ticks();
    const lines = times.map((time) => `M${scale.x(time)} ${ROWS_TOP - 4}V${bottom}`);
    return [
      svgPath('rule', [...lines, `M0 ${bottom}H${scale.right}`]),
      base > 0n && svgText('base', scale.left, 36, `${formatTime(base)} +`),
      times.filter((time) => scale.x(time) < scale.right - 24).map((time) => svgText(
          'soft tick', scale.x(time), ROWS_TOP - 8, formatTime(time - base), 'middle')),
    ];
  }

  // The lines for the verdict and the deadline, with their labels back to back.
  moments(bottom) {
    const {scale, trace} = this;
    if (!this.stopped) return null;
    const moment = (time, kind, words, leftwards, y) => {
      if (time === null || !scale.shows(time)) return null;
      const x = scale.x(time);
      const text = `${words} ${formatTime(time)}`;
      const width = text.length * CHARACTER_WIDTH + 6;
      if (x + width > scale.right) leftwards = true;
      if (x - width < scale.left) leftwards = false;
      return [svgPath(kind, `M${x} ${ROWS_TOP - 4}V${bottom + 4}`),
              svgText(kind === 'deadline' ? 'halo' : `halo toned ${trace.verdict}`, x, y, text,
                      leftwards ? 'end' : 'start')];
    };
    return [moment(trace.deadline, 'deadline', 'deadline', false, 36),
            moment(trace.time, `moment ${trace.verdict}`,
                   `${SIGNS[trace.verdict]} ${trace.verdict}`, true, bottom + 16)];
  }

  drawList() {
    const to = firstFrom(this.times, this.scale.end + 1n);
    const count = to - firstFrom(this.times, this.scale.start);
    const from = to - Math.min(count, MOST_LISTED);
    const [summary, body] = this.list.children;
    refill(summary, `${counted(count, 'event')} in view`,
           count > MOST_LISTED && `; the list has the last ${MOST_LISTED}`);
    if (!this.list.open) return;
    refill(body, table(['Time', 'After', 'Direction', 'Action'],
        this.trace.events.slice(from, to).map(({time, direction, label}, index) => [
          formatTime(time),
          from + index > 0 ? `+${formatTime(time - this.times[from + index - 1])}` : '',
          html('span', {class: `toned ${direction}`}, direction), label])));
  }
}

// The timeline's rows of numbers: values, signals in their envelopes, and plain series. A curve has
// `times`, and for each the `lows` and `highs` of what was there. NaN stands for nothing.

const PLOT_TOP = 26;
const COLOURS = 7;
const THIN_ENVELOPE = 0.06;  // Of its plot's range.
const DASHES = [undefined, '6 3', '2 3'];

const lastValue = ({lows, highs}) => (lows.at(-1) + highs.at(-1)) / 2;
const formatValue = (value) => String(Number(value.toPrecision(10)));

function formatInterval(low, high) {
  return low === high ? formatValue(low) : `${formatValue(low)}..${formatValue(high)}`;
}

function curveOf(events, intervalOf) {
  const intervals = events.map(intervalOf);
  const end = (side) => Float64Array.from(intervals, (interval) => interval?.[side] ?? NaN);
  return {times: BigInt64Array.from(events, (event) => event.time), lows: end(0), highs: end(1)};
}

// What is visible of the curve, a point for each pixel, and its neighbour on either side.
function visiblePoints({times, lows, highs}, scale) {
  const ranges = scale.columns(times);
  const before = firstFrom(times, scale.start) - 1;
  const after = firstFrom(times, scale.end + 1n);
  if (before >= 0) ranges.unshift([before, before + 1]);
  if (after < times.length) ranges.push([after, after + 1]);
  return ranges.map(([from, to]) => {
    let [low, high] = [Infinity, -Infinity];
    for (let index = from; index < to; ++index) {
      if (lows[index] < low) low = lows[index];
      if (highs[index] > high) high = highs[index];
    }
    const middle = (index) => (lows[index] + highs[index]) / 2;
    return {x: scale.x(times[from]), low, high, first: middle(from), last: middle(to - 1)};
  }).filter((point) => point.low <= point.high);
}

// Slides the two outer points along their lines, to just outside the view.
function trimmed(points, scale, stepped) {
  return points.map((point, index) => {
    const x = clamp(point.x, scale.left - 20, scale.right + 20);
    const other = points[index === 0 ? 1 : index - 1];
    if (x === point.x || stepped || !other || other.x === point.x) return {...point, x};
    const share = (x - point.x) / (other.x - point.x);
    const slid = (key) => point[key] + share * (other[key] - point[key]);
    return {x, low: slid('low'), high: slid('high'), first: slid('first'), last: slid('last')};
  });
}

function valueTicks(low, high) {
  const least = (high - low) / 4;
  if (!(least > 0)) return [];
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
  const first = Math.ceil(low / step);
  return [0, 1, 2, 3, 4].map((tick) => (first + tick) * step).filter((value) => value <= high);
}

function valueRange(points) {
  let [low, high] = [Infinity, -Infinity];
  for (const point of points) [low, high] = [Math.min(low, point.low), Math.max(high, point.high)];
  if (low > high) return [0, 1];
  const margin = (high - low) * 0.08 || Math.max(1, Math.abs(low) * 0.01);
  return [low - margin, high + margin];
}

function curveShapes(curve, points, y, scale) {
  const line = points.map(({x, low, high, first, last}, index) => {
    const reach = index === 0 ? `M${x} ${y(first)}` :
                                curve.stepped ? `H${x}V${y(first)}` : `L${x} ${y(first)}`;
    return low === high ? reach : `${reach}V${y(low)}V${y(high)}V${y(last)}`;
  }).join('');
  const held = curve.stepped && line && curve.times.at(-1) <= scale.end ?
      `H${scale.near(curve.heldUntil)}` : '';
  const sparse = points.length < (scale.right - scale.left) / 12;
  return svg('g', {style: `--tone: var(${curve.colour})`},
             svgPath('curve', line + held, {'stroke-dasharray': curve.dashes}),
             sparse && svgPath('dots', points.map((it) => `M${it.x} ${y(it.low)}V${y(it.high)}`)));
}

// The model's bounds are known only at events: those are the bars. The band merely joins them.
function envelopeShapes(points, y, scale) {
  if (points.length === 0) return null;
  const outline = [...points.map(({x, high}) => `${x} ${y(high)}`),
                   ...points.map(({x, low}) => `${x} ${y(low)}`).reverse()];
  const bars = points.map(({x, low, high}) => `M${x} ${y(low) + 0.5}V${y(high) - 0.5}`);
  const width = clamp((scale.right - scale.left) / points.length / 2, 1.5, 8);
  return [svgPath('band', `M${outline.join('L')}z`),
          svgPath('envelope', bars, {'stroke-width': width})];
}

// `permitted` has null where nothing is forbidden on that side.
function forbiddenShapes(permitted, edges, y, scale) {
  return permitted.map((limit, side) => limit !== null && [
    svgPath('forbidden', `M0 ${y(limit)}H${scale.right}V${y(edges[side])}H0z`),
    svgPath('limit', `M0 ${y(limit)}H${scale.right}`),
    svgText('halo toned fail', scale.left + 4, y(limit) + (side ? -3 : 11),
            `forbidden ${side ? 'above' : 'below'} ${formatValue(limit)}`)]);
}

// From the last reading to what the variable could be at the verdict.
function outlookShapes({time, last: [low, high], breached}, curve, y, scale) {
  if (!scale.shows(time)) return null;
  const x = scale.x(time);
  const from = `${scale.near(curve.times.at(-1))} ${y(lastValue(curve))}`;
  return [svgPath('band', `M${from}L${x} ${y(low)}V${y(high)}z`),
          svgPath('dots', `M${x} ${y(low)}V${y(high)}`, {style: '--tone: var(--pass)'}),
          breached && svg('circle', {class: 'ring fail', cx: x, cy: y((low + high) / 2), r: 7})];
}

// `culprit` is the time and the value at which the run failed. `marks` replaces the ticks.
function plotRow({title, curves, envelope, culprit, height, whole = false, permitted = [], outlook,
                  marks}) {
  let y = null;  // Of the latest drawing.
  const draw = (scale, gutter) => {
    const pointsOf = (curve) => trimmed(visiblePoints(curve, scale), scale, curve.stepped);
    const lines = curves.map(pointsOf);
    const bounds = envelope ? pointsOf(envelope) : [];
    const levels = [...permitted, ...outlook && scale.shows(outlook.time) ? outlook.last : []]
                       .filter((level) => level !== null).map((low) => ({low, high: low}));
    const [low, high] = valueRange([...lines.flat(), ...bounds, ...levels]);
    const inner = height - PLOT_TOP - 6;
    y = (value) => Math.round(10 * (PLOT_TOP + inner * (high - value) / (high - low))) / 10;
    const ticks = marks ? [...marks.keys()] :
        valueTicks(low, high).filter((value) => !whole || Number.isInteger(value));
    fill(gutter, {}, ticks.map((value) => svgText(
        'soft', scale.left - 8, y(value) + 4, marks?.[value] ?? formatValue(value), 'end')));
    return [
      svgPath('rule', ticks.map((value) => `M${scale.left} ${y(value)}H${scale.right}`)),
      forbiddenShapes(permitted, [low, high], y, scale),
      envelopeShapes(bounds, y, scale),
      outlook && outlookShapes(outlook, curves[0], y, scale),
      curves.map((curve, index) => curveShapes(curve, lines[index], y, scale)),
      culprit && svg('circle', {class: 'ring fail', cx: scale.near(culprit.time),
                                cy: y(culprit.value), r: 7}),
    ];
  };
  const describe = (scale, x, pointerY) => {
    const hits = curves.map((curve) => ({curve, at: closestTo(curve.times, scale, x)}))
                     .filter(({at}) => at !== undefined);
    const distance = ({curve, at}) => Math.abs(y(curve.lows[at]) - pointerY);
    const {curve, at} = hits.sort((a, b) => distance(a) - distance(b))[0] ?? {};
    if (!curve) return null;
    const allowed = envelope && !Number.isNaN(envelope.lows[at]) ?
        `; the model allowed ${formatInterval(envelope.lows[at], envelope.highs[at])}` : '';
    return `${curve.name} = ${formatInterval(curve.lows[at], curve.highs[at])} at ${
        formatTime(curve.times[at])}${allowed}`;
  };
  return {title, height, draw, describe};
}

// Whether the variable can only be at one of its limits, or beyond it. A deadline is rounded up to
// a nanosecond, which leaves a sliver on the near side.
function isSpent({permitted: [least, most], last: [low, high]}) {
  const sliver = 1e-6 * Math.max(1, Math.abs(low));
  return (least !== null && high <= least + sliver) || (most !== null && low >= most - sliver);
}

// Whether the envelope is mostly too thin to be seen beside the whole curve.
function isThin({lows, highs}) {
  const widths = highs.map((high, at) => high - lows[at]).filter((width) => width >= 0).sort();
  const [low, high] = valueRange(Array.from(lows, (low, at) => ({low, high: highs[at]}))
                                     .filter((point) => point.low <= point.high));
  const usual = widths[widths.length >> 1];
  return usual > 0 && usual < (high - low) * THIN_ENVELOPE;
}

// The curve with each envelope stretched from 0 to 1. What lies far outside is pulled in.
function magnifiedRow(curve, envelope, describe) {
  const shares = (values) => values.map((value, at) => {
    const width = envelope.highs[at] - envelope.lows[at];
    return width > 0 ? clamp((value - envelope.lows[at]) / width, -0.5, 1.5) : NaN;
  });
  const row = plotRow({
    title: `${curve.name} inside its envelope, magnified`, height: 100,
    curves: [{...curve, lows: shares(curve.lows), highs: shares(curve.highs)}],
    envelope: {...envelope, lows: shares(envelope.lows), highs: shares(envelope.highs)},
    marks: ['lowest', 'highest'],
  });
  return {...row, describe};
}

// One for each value and signal that some event carries.
function actionPlots(trace) {
  const byDeclaration = groupBy(trace.events, (event) => event.declaration);
  return trace.actions.flatMap((action, declaration) => {
    const events = byDeclaration.get(declaration);
    if (!events) return [];
    const curveFor = (name, intervalOf, looks) => ({
      ...curveOf(events, intervalOf), ...looks, name,
      colour: action.input ? '--input' : '--output'});
    const row = (curve, plot) => {
      const culprit = events.at(-1) === trace.culprit &&
          {time: trace.culprit.time, value: lastValue(curve)};
      const title = `${curve.name} in ${action.channel}`;
      return plotRow({title, curves: [curve], culprit, ...plot});
    };
    const signalRows = (name, at) => {
      const curve = curveFor(name, (event) => event.signals[at]);
      const envelope = curveOf(events, (event) => event.envelopes[at]);
      const gauge = trace.gauges.find(({variable}) => variable === action.variables[at]);
      const limited = gauge?.permitted.some((limit) => limit !== null);
      const outlook = limited && trace.verdict !== 'pass' && !gauge.last.includes(null) &&
          trace.time > curve.times.at(-1) &&
          {time: trace.time, last: gauge.last,
           breached: trace.verdict === 'fail' && isSpent(gauge)};
      const plot = row(curve, {height: limited ? 230 : 170, envelope, outlook,
                               permitted: gauge?.permitted});
      return gauge && isThin(envelope) ? [plot, magnifiedRow(curve, envelope, plot.describe)] :
                                         [plot];
    };
    return [
      ...action.signals.flatMap(signalRows),
      ...action.values.map((name, at) => name !== null && row(
          curveFor(name, (event) => [event.values[at], event.values[at]],
                   {stepped: true, heldUntil: trace.time}),
          {height: 110, whole: true})).filter(Boolean),
    ];
  });
}

function seriesPlot({title, series}) {
  const curves = series.map(({name, times, values}, index) => ({
    name, times: BigInt64Array.from(times, BigInt), lows: values, highs: values,
    colour: `--series${index % COLOURS}`,
    dashes: DASHES[(index + Math.floor(index / COLOURS)) % DASHES.length],
  }));
  const sample = ({colour, dashes}) => swatch(
      svgPath('curve', 'M0 9H24', {style: `--tone: var(${colour})`, 'stroke-dasharray': dashes}));
  const keys = curves.length > COLOURS * DASHES.length ?
      [`${grouped(curves.length)} series: point at one for its name`] :
      curves.map((curve) => [sample(curve), curve.name]);
  return {...plotRow({title, curves, height: 240}),
          end: latest([0n, ...curves.map((curve) => curve.times.at(-1) ?? 0n)]),
          legend: legend([html('b', {}, title), ...keys])};
}

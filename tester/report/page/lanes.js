// The timeline's rows of events and of allowed windows. A row has a `name`, a `height`, and
// `draw(scale)`, which gives shapes from y = 0 down. It may have `describe(scale, x)`.

const LANE_HEIGHT = 28;
const CHARACTER_WIDTH = 7.3;

function readEvent([time, declaration, label, values = [], signals = [], envelopes = []], actions) {
  const {channel, input} = actions[declaration];
  return {time: BigInt(time), declaration, label, values, signals, envelopes, channel,
          direction: input ? 'input' : 'output'};
}

// Inputs point down, into the program, and outputs up.
function arrowhead(x, y, direction) {
  const rise = direction === 'input' ? 5 : -5;
  return `M${x - 4.5} ${y - rise}h9L${x} ${y + rise}z`;
}

// The position in `times` that is closest to the pixel, if any is close.
function closestTo(times, scale, x) {
  const after = firstFrom(times, scale.timeAt(x));
  const distance = (index) => Math.abs(scale.x(times[index]) - x);
  return [after - 1, after].filter((index) => times[index] !== undefined && distance(index) < 12)
      .sort((a, b) => distance(a) - distance(b))[0];
}

// `culprit` is the event that failed, and `late` one that came after the verdict.
function eventLane({channel, direction}, events, culprit, late) {
  const times = BigInt64Array.from(events, (event) => event.time);
  const middle = LANE_HEIGHT / 2;
  const draw = (scale) => {
    const columns = scale.columns(times, 2);
    const crowded = columns.length > (scale.right - scale.left) / 10;
    const xs = columns.map(([from]) => scale.x(times[from]));
    const path = xs.map((x) => (crowded ? `M${x} 7v14` : arrowhead(x, middle, direction)));
    const labels = columns.map(([from, to], column) => {
      const own = events[from].label.slice(channel.length).replace(/^\((.*)\)$/, '$1');
      const text = to - from > 1 ? `×${to - from}` : own;
      const x = xs[column] + (events[to - 1] === culprit ? 13 : 7);
      const room = (xs[column + 1] ?? scale.right) - x - 6;
      return !crowded && text !== '' && text.length * CHARACTER_WIDTH < room &&
          svgText(to - from > 1 ? 'soft' : 'halo', x, middle + 4, text);
    });
    return [
      svgPath(`marks ${direction}`, path), labels,
      events.at(-1) === culprit && culprit &&
          svg('circle', {class: 'ring fail', cx: scale.near(culprit.time), cy: middle, r: 10}),
      late && svgPath('marks hollow late fail', arrowhead(scale.near(late.time), middle, direction))
    ];
  };
  const describe = (scale, x) => {
    const event = events[closestTo(times, scale, x)];
    return event && `${direction} ${event.label} at ${formatTime(event.time)}`;
  };
  return {name: channel, tone: direction, height: LANE_HEIGHT, draw, describe};
}

// One for each channel, inputs first.
function eventLanes({actions, events, culprit, late}) {
  const key = ({channel, direction}) => `${direction} ${channel}`;
  const byLane = groupBy(events, key);
  const lanes = actions.toSorted((a, b) => b.input - a.input).map(
      ({channel, input}) => ({channel, direction: input ? 'input' : 'output'}));
  return [...groupBy(lanes, key)].map(([name, [lane]]) => eventLane(
      lane, byLane.get(name) ?? [], culprit, late && key(late) === name && late));
}

// `last` is null for a window with no end.
function windowLane({action, first, last}) {
  let words = `from ${formatTime(first)}`;
  if (last === first) words = `at exactly ${formatTime(first)}`;
  else if (last !== null) words += ` to ${formatTime(last)}`;
  const draw = (scale) => {
    const from = scale.near(first);
    const to = last === null ? scale.right + 20 : scale.near(last);
    const [left, right] = [Math.max(from, scale.left), Math.min(to, scale.right)];
    const text = to < scale.left ? `← ${words}` : from > scale.right ? `${words} →` : words;
    const width = text.length * CHARACTER_WIDTH;
    let x = Math.min(left, scale.right) - width - 4;
    if (right - left > width + 12) x = left + 8;
    else if (x < scale.left) x = Math.max(right, scale.left) + 8;
    return [
      svg('rect', {class: 'allowed', x: from, y: 5, width: Math.max(to - from, 2), height: 18}),
      svgText('toned pass', x, 18, text),
    ];
  };
  return {name: `✓ ${action}`, tone: 'pass', height: LANE_HEIGHT, draw,
          describe: () => `the model allowed ${action} ${words}`};
}

// Times are BigInt nanoseconds. Only a difference from the start of the view becomes a Number,
// and that is exact whenever it is small enough to matter.

const SECOND = 1000000000n;
const UNITS = [['h', 3600n * SECOND], ['m', 60n * SECOND]];
const SMALL_UNITS = [['s', 9], ['ms', 6], ['µs', 3], ['ns', 0]];
const NARROWEST_VIEW = 10;

const big = (number) => BigInt(Math.round(number));
const earliest = (times) => times.reduce((a, b) => (b < a ? b : a));
const latest = (times) => times.reduce((a, b) => (b > a ? b : a));

// Exact, as the terminal has it: "1h2m3.000000004s", "250ms".
function formatTime(time) {
  if (time < 0n) return `−${formatTime(-time)}`;
  if (time === 0n) return '0s';
  let text = '';
  for (const [name, length] of UNITS) {
    if (time >= length) text += `${time / length}${name}`;
    time %= length;
  }
  if (time === 0n) return text;
  const [name, digits] = SMALL_UNITS.find(([, power]) => text || time >= 10n ** BigInt(power));
  const unit = 10n ** BigInt(digits);
  const fraction = String(time % unit).padStart(digits, '0').replace(/0+$/, '');
  return `${text}${time / unit}${fraction && '.'}${fraction}${name}`;
}

// To three significant digits, or to the second from a minute up.
function roughTime(nanoseconds) {
  return formatTime(nanoseconds >= 60e9 ? big(nanoseconds / 1e9) * SECOND :
                                          big(Number(nanoseconds.toPrecision(3))));
}

// The first position in ascending `times` that is not before `time`.
function firstFrom(times, time, low = 0) {
  for (let high = times.length; low < high;) {
    const middle = (low + high) >> 1;
    if (times[middle] < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

const TICK_STEPS = [
  ...[0, 1, 2, 3, 4, 5, 6, 7, 8, 9].flatMap((power) => [1, 2, 5].map((n) => n * 10 ** power)),
  ...[10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200].map((seconds) => seconds * 1e9),
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000, 20000].map((days) => days * 86400e9),
];

// The stretch of time from `start` that is drawn between the pixels `left` and `right`.
class Scale {
  constructor(start, span, left, right) {
    Object.assign(this, {start, span, left, right, end: start + big(span)});
  }

  x(time) {
    const share = Number(time - this.start) / this.span;
    return Math.round(10 * (this.left + share * (this.right - this.left))) / 10;
  }

  // The same, but never far outside: browsers misplace shapes with huge coordinates.
  near(time) { return clamp(this.x(time), this.left - 20, this.right + 20); }

  timeAt(x) { return this.start + big((x - this.left) / (this.right - this.left) * this.span); }

  shows(time) { return time >= this.start && time <= this.end; }

  // Splits the visible part of `times` into ranges [from, to) that each fit in `pixels`. This is
  // what keeps drawing fast: its cost follows the width, not the number of events.
  columns(times, pixels = 1) {
    const width = latest([1n, big(pixels * this.span / (this.right - this.left))]);
    const stop = firstFrom(times, this.end + 1n);
    const ranges = [];
    for (let from = firstFrom(times, this.start); from < stop;) {
      const to = Math.min(stop, firstFrom(times, times[from] + width, from));
      ranges.push([from, to]);
      from = to;
    }
    return ranges;
  }

  // Far into a run, labels count from a round `base`, so that they stay short.
  ticks() {
    const least = this.span * 100 / (this.right - this.left);
    const step = BigInt(TICK_STEPS.find((length) => length >= least) ?? TICK_STEPS.at(-1));
    const round = [1000n, 1000000n, SECOND].find((length) => Number(length) > this.span);
    const base = round && this.start > 0n ? this.start / round * round : 0n;
    const times = [];
    const first = (latest([this.start, 0n]) + step - 1n) / step * step;
    for (let time = first; time <= this.end; time += step) times.push(time);
    return {base, times};
  }
}

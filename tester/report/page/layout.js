// Where an automaton's locations, edges and labels go. Points are [x, y].

const RADIUS = 14;
const ROOM = 860;  // For a drawing without its labels, in a card of the page's full width.
const EDGE_LENGTH = 160;
const MOST_RELAXED = 150;

const plus = (a, b, times = 1) => [a[0] + b[0] * times, a[1] + b[1] * times];
const minus = (a, b) => plus(a, b, -1);
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const between = (a, b, share) => plus(a, minus(b, a), share);
const heading = (angle) => [Math.cos(angle), Math.sin(angle)];
const angleOf = (from, to) => Math.atan2(to[1] - from[1], to[0] - from[0]);

// By how much to stretch a drawing. Text keeps its size, so a small one gains room for its labels.
function stretchFor(points) {
  const xs = points.map(([x]) => x);
  return clamp(ROOM / (largest(xs, -Infinity) - xs.reduce((a, b) => Math.min(a, b))), 0.8, 1.4);
}

// The number of edges between any two locations, ignoring their direction.
function hops({locations, edges}) {
  const neighbours = locations.map(() => []);
  for (const {source, target} of edges) {
    neighbours[source].push(target);
    neighbours[target].push(source);
  }
  return locations.map((_, start) => {
    const found = new Map([[start, 0]]);
    for (const [at, steps] of found) {
      for (const next of neighbours[at]) if (!found.has(next)) found.set(next, steps + 1);
    }
    const apart = Math.max(...found.values()) + 1;
    return locations.map((_, other) => found.get(other) ?? apart);
  });
}

// Stress majorisation: distances on the page approach distances in the graph.
function arrange(process) {
  const count = process.locations.length;
  if (count > MOST_RELAXED) {
    const across = Math.ceil(Math.sqrt(count));
    return process.locations.map(
        (_, index) => [index % across * EDGE_LENGTH, Math.floor(index / across) * EDGE_LENGTH]);
  }
  const wanted = hops(process);
  const points = process.locations.map(
      (_, index) => plus([0, 0], heading(2 * Math.PI * index / count), count / 5));
  for (let round = 0; round < 100 && count > 1; ++round) {
    points.forEach((point, index) => {
      let [sum, weights] = [[0, 0], 0];
      points.forEach((other, at) => {
        if (at === index) return;
        const length = wanted[index][at];
        sum = plus(sum, plus(other, heading(angleOf(other, point)), length), length ** -2);
        weights += length ** -2;
      });
      points[index] = plus([0, 0], sum, 1 / weights);
    });
  }
  // The longest extent lies across the page, with the initial location towards the left.
  const farthest = (from) =>
      points.reduce((a, b) => (distance(from, b) > distance(from, a) ? b : a));
  const end = farthest(points[process.initial]);
  const [cos, sin] = heading(-angleOf(farthest(end), end));
  const length = EDGE_LENGTH * clamp(process.edges.length / count / 1.7, 0.8, 1.6);
  return points.map(
      ([x, y]) => [(x * cos - y * sin) * length * 1.15, (x * sin + y * cos) * length * 0.9]);
}

function bezier(controls) {
  const at = (points, share) => (points.length === 1 ? points[0] : at(
      points.slice(1).map((point, index) => between(points[index], point, share)), share));
  return Array.from({length: 25}, (_, step) => at(controls, step / 24));
}

// The direction from a location that is farthest from all that are `used`.
function freeAngle(used) {
  const room = (angle) => Math.min(...used.map((other) => 1 - Math.cos(angle - other)));
  return Array.from({length: 16}, (_, step) => (step - 4) * Math.PI / 8)
      .reduce((best, angle) => (room(angle) > room(best) + 1e-6 ? angle : best));
}

// Cuts off the part of a line that lies within the location at its start.
function leaving(line) {
  const outside = line.findIndex((point) => distance(point, line[0]) > RADIUS);
  if (outside < 0) return line;
  return [plus(line[0], heading(angleOf(line[0], line[outside])), RADIUS), ...line.slice(outside)];
}

// A line for each edge: through its nails, or else bent away from its like and from locations.
function route(edges, points, nailsOf) {
  const pairOf = ({source, target}) => `${Math.min(source, target)} ${Math.max(source, target)}`;
  const bundles = groupBy(edges.filter((edge) => nailsOf(edge).length === 0), pairOf);
  const used = points.map(() => []);
  const lines = edges.map((edge) => {
    const [from, to] = [points[edge.source], points[edge.target]];
    let line = [from, ...nailsOf(edge), to];
    if (line.length === 2) {
      if (edge.source === edge.target) return null;
      const bundle = bundles.get(pairOf(edge));
      let bend = (bundle.indexOf(edge) - (bundle.length - 1) / 2) * 76;
      const blocks = (point) => point !== from && point !== to &&
          distance(from, point) + distance(point, to) < distance(from, to) + 3;
      if (bend === 0 && points.some(blocks)) bend = 90;
      const side = angleOf(from, to) + (edge.source < edge.target ? 1 : -1) * Math.PI / 2;
      if (bend !== 0) line = bezier([from, plus(between(from, to, 0.5), heading(side), bend), to]);
    }
    used[edge.source].push(angleOf(from, line[1]));
    used[edge.target].push(angleOf(to, line.at(-2)));
    return line;
  });
  return lines.map((line, index) => {
    if (!line) {
      const {source} = edges[index];
      const angle = freeAngle(used[source]);
      used[source].push(angle - 0.3, angle + 0.3);
      const reach = (turn) => plus(points[source], heading(angle + turn), 95);
      line = bezier([points[source], reach(-0.5), reach(0.5), points[source]]);
    }
    return leaving(leaving(line).reverse()).reverse();
  });
}

// The point at a share of a line's length, and the line's direction there.
function along(line, share) {
  const lengths = line.slice(1).map((point, index) => distance(line[index], point));
  let rest = share * total(lengths);
  let index = 0;
  for (; index < lengths.length - 1 && rest > lengths[index]; ++index) rest -= lengths[index];
  const angle = angleOf(line[index], line[index + 1]);
  return {point: plus(line[index], heading(angle), rest), angle};
}

// Remembers what is drawn where, on a coarse grid, and puts each label where it hides least.
class Sheet {
  static CELL = 7;
  cells = new Map();
  bounds = [Infinity, Infinity, -Infinity, -Infinity];

  visit([x, y, width, height], action) {
    const cell = (position) => Math.floor(position / Sheet.CELL);
    for (let column = cell(x); column <= cell(x + width); ++column) {
      for (let row = cell(y); row <= cell(y + height); ++row) action(column * 65536 + row);
    }
  }

  occupy(box, weight) {
    this.visit(box, (key) => this.cells.set(key, Math.max(weight, this.cells.get(key) ?? 0)));
    const [left, top, right, bottom] = this.bounds;
    this.bounds = [Math.min(left, box[0]), Math.min(top, box[1]), Math.max(right, box[0] + box[2]),
                   Math.max(bottom, box[1] + box[3])];
  }

  occupyLine(line) {
    line.slice(1).forEach((point, index) => {
      const steps = clamp(Math.ceil(distance(line[index], point) / Sheet.CELL), 1, 500);
      for (let step = 0; step <= steps; ++step) {
        this.occupy([...between(line[index], point, step / steps), 0, 0], 1);
      }
    });
  }

  // Each of `spots` is a point, and a direction in which the label lies from it; the best first.
  place([width, height], spots) {
    let best = {cost: Infinity};
    spots.forEach(({point, angle, gap}, rank) => {
      const [dx, dy] = heading(angle);
      const [x, y] = plus(point, [dx, dy], gap);
      const box = [x - width * (1 - clamp(dx * 3, -1, 1)) / 2,
                   y - height * (1 - clamp(dy * 3, -1, 1)) / 2, width, height];
      let cost = rank * 0.3;
      this.visit(box, (key) => { cost += this.cells.get(key) ?? 0; });
      if (cost < best.cost) best = {cost, box, side: Math.round(clamp(dx * 3, -1, 1))};
    });
    this.occupy(best.box, 4);
    return best;
  }
}

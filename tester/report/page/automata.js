// The model's automata, coloured by coverage, with the locations in which they may have ended.

const MOST_DRAWN_EDGES = 1000;
const MOST_UNFOLDED = 12;
const LINE_HEIGHT = 13;
const LONGEST_LABEL = 26;

// Breaks after commas and conjunctions, into at most three lines.
function wrapped(text) {
  return inRows(text.trim().split(/(?<=,|&|\|\||\band\b)\s+/), LONGEST_LABEL - 4, 3)
      .map((line) => shortened(line, LONGEST_LABEL));
}

// `lines` are [class, text] pairs.
function labelShape(sheet, lines, spots) {
  lines = lines.flatMap(([kind, text]) => wrapped(text).map((part) => [kind, part]));
  if (lines.length === 0) return null;
  const width = Math.max(
      ...lines.map(([kind, text]) => text.length * (kind === 'name' ? 7.3 : 6.7)));
  const {box: [left, top], side} = sheet.place([width, lines.length * LINE_HEIGHT], spots);
  return lines.map(([kind, text], index) => svgText(
      `halo ${kind}`, left + width * (1 - side) / 2, top + index * LINE_HEIGHT + 10, text,
      ['end', 'middle', 'start'][side + 1]));
}

function edgeWords({select, guard, sync, update}) {
  return [['select', select], ['guard', guard], ['sync', sync], ['update', update]]
      .filter(([, text]) => text !== '');
}

// The wire and the label are apart, so that no wire is drawn over a label.
function edgeShapes(edge, line, state, sheet) {
  const tip = line.at(-1);
  const barb = (turn) => rounded(plus(tip, heading(angleOf(tip, line.at(-2)) + turn), 10));
  const spots = [0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8].flatMap((share) => {
    const {point, angle} = along(line, share);
    return [-1, 1].map((side) => ({point, angle: angle + side * Math.PI / 2, gap: 7}));
  });
  const tooltip = () => svg('title', {}, [
    ...edgeWords(edge).map(([kind, text]) => `${kind}: ${text}`),
    `line ${edge.line}${state === 'missed' ? ', never taken' : ''}`].join('\n'));
  return {
    wire: svg('g', {class: `edge ${state}`}, tooltip(),
              svgPath('wire', `M${line.map((point) => rounded(point)).join('L')}`),
              svgPath('head', `M${rounded(tip)}L${barb(0.4)}L${barb(-0.4)}z`)),
    label: svg('g', {class: `edge ${state}`}, tooltip(), labelShape(sheet, edgeWords(edge), spots)),
  };
}

function locationShape({name, kind, invariant}, [cx, cy], {state, initial, last}, sheet) {
  const spots = [-2, 2, -1, -3, 1, 3, 0, 4].map(
      (eighth) => ({point: [cx, cy], angle: eighth * Math.PI / 4, gap: RADIUS + 8}));
  // A location with no name has "_" and its id for one.
  const words = [['name', /^_id\d+$/.test(name) ? '' : name], ['soft', invariant]];
  const radius = last ? RADIUS - 2 : RADIUS;
  return svg('g', {class: `place ${state}${last ? ' last' : ''}`},
             svg('title', {},
                 [name, kind !== 'normal' && kind, invariant].filter(Boolean).join('\n')),
             last && svg('circle', {class: 'glow', cx, cy, r: RADIUS}),
             svg('circle', {cx, cy, r: radius}),
             initial && svg('circle', {cx, cy, r: radius - 4}),
             kind !== 'normal' && svgText('kind', cx, cy + 4, kind[0].toUpperCase(), 'middle'),
             labelShape(sheet, words, spots));
}

// `taken` is undefined where coverage is not known.
function automatonShape(process, taken, last) {
  const {locations, edges, initial} = process;
  const placed = locations.every(({at}) => at) &&
      new Set(locations.map(({at}) => String(at))).size > Math.min(1, locations.length - 1);
  const given = placed ? locations.map(({at}) => at) : arrange(process);
  const stretch = stretchFor([...given, ...edges.flatMap((edge) => (placed ? edge.nails : []))]);
  const spread = (point) => plus([0, 0], point, stretch);
  const points = given.map(spread);
  const lines = route(edges, points, (edge) => (placed ? edge.nails.map(spread) : []));
  const sheet = new Sheet();
  for (const line of lines) sheet.occupyLine(line);
  for (const [x, y] of points) sheet.occupy([x - RADIUS, y - RADIUS, 2 * RADIUS, 2 * RADIUS], 6);
  const stateOf = (covered) => (!taken ? '' : covered ? 'taken' : 'missed');
  const reached = new Set([initial, ...edges.flatMap(
      ({target}, at) => (taken?.[at] ? process.reaches?.[at] ?? [target] : []))]);
  const places = locations.map((location, at) => locationShape(
      location, points[at],
      {state: stateOf(reached.has(at)), initial: at === initial, last: last.includes(at)}, sheet));
  const arrows = edges.map((edge, at) => edgeShapes(edge, lines[at], stateOf(taken?.[at]), sheet));
  const [left, top, right, bottom] = sheet.bounds;
  const width = right - left + 20;
  return {shapes: [arrows.map(({wire}) => wire), arrows.map(({label}) => label), places],
          corner: [left - 10, top - 10], width, height: bottom - top + 20, least: 0.75,
          room: clamp(width * 0.9 + 34, 340, 1200)};
}

function edgeTable({locations, edges, reaches}, taken) {
  const headings = [reaches ? 'Transition' : 'Edge', 'Line', 'Labels', taken && 'Taken'];
  return table(headings, edges.map((edge, at) => [
    `${locations[edge.source].name} → ${locations[edge.target].name}`, edge.line,
    edgeWords(edge).map(([, text]) => text).join('; '),
    taken && (taken[at] ? 'yes' : html('b', {class: 'toned fail'}, 'never'))]));
}

function automatonCard(process, taken, last, open) {
  const chart = Boolean(process.reaches);  // Which may be in several states at once.
  const noun = chart ? 'transition' : 'edge';
  const names = last.map((at) => process.locations[at].name).join(chart ? ', ' : ' or ');
  const notes = [
    taken && `${taken.filter(Boolean).length} of ${counted(taken.length, noun)}`,
    last.length > 0 &&
        `last in ${last.length > 2 && !chart ? `one of ${last.length} locations` : names}`,
  ];
  const fits = Math.max(process.edges.length, process.locations.length) <= MOST_DRAWN_EDGES;
  return drawingCard(
      {look: 'automaton', summary: [process.name, soft(notes.filter(Boolean).join(' · '))],
       label: `The automaton ${process.name}`, open},
      folded({class: 'list'}, `${chart ? 'Transitions' : 'Edges'} as a table`,
             () => edgeTable(process, taken)),
      fits && (() => automatonShape(process, taken, last)));
}

// A statechart is drawn flat, with its pseudostates among the states.
function asChart(process, reaches) {
  const locations = process.locations.map(
      (one) => (one.kind === 'normal' ? one : {...one, kind: 'pseudostate'}));
  return {...process, locations, reaches};
}

// `locations` has, for each process, those that it could be in at the end of `ending`.
function modelSection(model, coverage, locations, ending) {
  const wire = (state) => swatch(svg('g', {class: `edge ${state}`}, svgPath('wire', 'M0 9H24')));
  const place = (kind, ...radii) => swatch(svg(
      'g', {class: `place ${kind}`}, radii.map((r) => svg('circle', {cx: 12, cy: 9, r}))));
  return section(
      'model', 'Model',
      legend([coverage.length > 0 && [wire('taken'), 'taken'],
              coverage.length > 0 && [wire('missed'), 'never taken'],
              locations.length > 0 && [place('last', 8), `possible at the end of ${ending}`],
              [place('', 8, 5), 'initial'],
              ...(model.reaches ? ['P pseudostate'] : ['C committed', 'U urgent'])]),
      html('div', {class: 'cards automata'}, model.processes.map((process, at) => automatonCard(
          model.reaches ? asChart(process, model.reaches[at]) : process,
          coverage[at], locations[at] ?? [], at < MOST_UNFOLDED))));
}

// Reliability, the sequential test and the output frequencies, as plots.

const FIGURE = {width: 540, height: 220, left: 64, right: 24, top: 12, bottom: 26};

function percent(share) {
  const nines = share < 1 ? Math.floor(-Math.log10(1 - share)) : 0;
  return `${Number((100 * share).toPrecision(3 + Math.max(nines - 1, 0)))}%`;
}

// A plot over the runs. Each level is a value and its name, and `draw` gets a maker of paths.
function runsFigure(label, runs, [low, high], levels, draw) {
  const {width, height, left, right, top, bottom} = FIGURE;
  const x = (run) => left + (width - left - right) * run / Math.max(runs, 1);
  const inner = height - top - bottom;
  const y = (value) => top + inner * (high - clamp(value, low, high)) / (high - low);
  const path = (points) => `M${points.map(([run, value]) => `${x(run)},${y(value)}`).join('L')}`;
  return svg(
      'svg', {class: 'figure', viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': label},
      levels.map(([value, name]) => [svgPath('rule', path([[0, value], [runs, value]])),
                                     svgText('soft', left - 8, y(value) + 4, name, 'end')]),
      svgText('soft', x(0), height - 6, '0', 'start'),
      svgText('soft', x(runs), height - 6, counted(runs, 'run'), 'end'),
      draw(path));
}

const column = (stages, index) => stages.map((stage) => [stage[0], stage[index]]);
const curveSwatch = (tone) => swatch(svgPath(`curve ${tone}`, 'M0,9H24'));
const bandSwatch = () => swatch(svg('rect', {class: 'interval', y: 3, width: 24, height: 12}));

function reliabilityCard({runs, passed, inconclusive, confidence, low, high, stages}) {
  const floor = Math.max(0, low - 2 * (high - low));
  const ceiling = Math.min(1, high + 2 * (high - low));
  const levels = [floor, (floor + ceiling) / 2, ceiling].map((value) => [value, percent(value)]);
  return card(
      'Reliability',
      html('p', {}, html('b', {}, `${percent(low)} to ${percent(high)} of runs pass`),
           `, at ${percent(confidence)} confidence. ${grouped(passed)} of ${grouped(runs)} did.`),
      runsFigure('The interval as runs are added', runs, [floor, ceiling], levels, (path) => [
        svgPath('interval', `${path([...column(stages, 2), ...column(stages, 3).reverse()])}Z`),
        svgPath('curve input', path(column(stages, 1)))]),
      legend([[curveSwatch('input'), 'Share passed so far'], [bandSwatch(), 'Exact interval'],
              inconclusive > 0 && 'Inconclusive runs widen it both ways.']));
}

function claimCard({reason, runs, stages}) {
  const levels = [[-1, ''], [0, 'none'], [1, 'enough']];
  return card(
      'Sequential test', html('p', {}, sentence(`the claim ${reason}`)),
      runsFigure('The evidence as runs are added', runs, [-1, 1.2], levels, (path) => [
        svgPath('curve pass', path(column(stages, 1))),
        svgPath('curve fail broken', path(column(stages, 2)))]),
      legend([[curveSwatch('pass'), 'Evidence for it'],
              [curveSwatch('fail broken'), 'Evidence against it']]));
}

// Each has a scale of its own, since a rare output would not show on a common one.
function comparisonFigure({trials, observed, chance, low, high, rejected}) {
  const share = observed / trials;
  const [from, to] = [Math.min(low, share), Math.max(high, share)];
  const x = (value) => 30 + 300 * (to > from ? (value - from) / (to - from) : 0.5);
  return svg(
      'svg', {class: `gauge ${rejected ? 'fail' : 'pass'}`, viewBox: '0 0 360 36', role: 'img',
              'aria-label': `${percent(low)} to ${percent(high)} would fit`},
      svgPath('rule', 'M30,11H330'),
      svg('rect', {class: 'interval', x: x(low), y: 3, width: x(high) - x(low), height: 16}),
      svgPath('deadline', `M${x(chance)},0V22`),
      svg('circle', {class: 'marks', cx: x(share), cy: 11, r: 4}),
      [from, to].map((value) => svgText('soft', x(value), 33, percent(value), 'middle')));
}

function frequenciesCard({rejected, false_alarm: falseAlarm, skipped, comparisons}) {
  const outcome = comparisons.length === 0 ? 'No output could be compared with' :
                                             `The outputs ${rejected ? 'do not fit' : 'fit'}`;
  const row = (one) => [
    [one.output, one.condition && html('div', {class: 'soft'}, one.condition)],
    `${percent(one.observed / one.trials)} of ${grouped(one.trials)}`, percent(one.chance),
    comparisonFigure(one),
    html('span', {class: `toned ${one.rejected ? 'fail' : 'pass'}`},
         one.rejected ? `${SIGNS.fail} rejected` : `${SIGNS.pass} fits`)];
  return card(
      'Output frequencies',
      html('p', {}, html('b', {}, `${outcome} the implementation profile`),
           `, at a false-alarm rate of ${percent(falseAlarm)} over all comparisons.`),
      comparisons.length > 0 && [
        table(['Output', 'Observed', 'Expected', '', ''], comparisons.map(row)),
        legend([[bandSwatch(), 'Would fit'], [swatch(svgPath('deadline', 'M12,0V18')), 'Expected'],
                [swatch(svg('circle', {class: 'marks pass', cx: 12, cy: 9, r: 4})), 'Observed']])],
      skipped > 0 && legend([`${counted(skipped, 'output')} could not be compared fairly.`]));
}

function statisticsSection({reliability, claim, frequencies}) {
  const cards = [reliability && reliabilityCard(reliability), claim && claimCard(claim),
                 frequencies && frequenciesCard(frequencies)].filter(Boolean);
  return cards.length > 0 && section('statistics', 'Statistics', cards);
}

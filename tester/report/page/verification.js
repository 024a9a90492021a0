// Puts the page of a verification together.

const MOST_OPEN_CHARTS = 12;

function verificationCard({verdict, reason, charts, objects, checks, states, seconds, command}) {
  const passed = checks.filter((check) => check.verdict === 'pass').length;
  return headerCard({verdict, reason}, [
    ['Checks passed', `${passed} of ${checks.length}`], ['Charts', grouped(charts.length)],
    ['Objects', grouped(objects.length)], ['States searched', grouped(states)],
    ['Real time', `${seconds.toFixed(2)}s`]], command);
}

const runTitle = ({verdict}) => (verdict === 'pass' ? 'Witness' : 'Counterexample');

function checksSection(checks, showRun) {
  return section('checks', 'Checks', html('div', {class: 'card checks'}, checks.map(
      (check) => html(
          'div', {class: 'check'}, badge(check.verdict),
          html('div', {}, html('b', {}, check.name), check.reason && `: ${check.reason}`,
               lineList('lines', check.findings.map(
                   ({place, text}) => [place && soft(`${place}: `), text]))),
          check.trace && html('button', {click: () => showRun(check)}, runTitle(check))))));
}

// The run of one check, beside the charts, which follow the step that is selected.
class DesignView {
  constructor(data) {
    this.data = data;
    this.figures = data.charts.map((chart, at) => new ChartFigure(chart, data.unreachable[at]));
    this.run = html('div', {hidden: ''});
    this.charts = html('div', {class: 'cards charts'},
                       this.figures.map((figure, at) => figure.card(at < MOST_OPEN_CHARTS)));
    const sample = (look) => swatch(svg('g', {class: `vertex ${look}`}, svg(
        'rect', {class: 'body', x: 1, y: 2, width: 22, height: 14, rx: 4})));
    this.node = section(
        'design', 'Design',
        legend([data.unreachable.length > 0 ? [sample('missed'), 'unreachable'] :
                    'No search covered the whole design, so nothing is marked as unreachable.',
                data.checks.some(({trace}) => trace) &&
                    [sample('lit'), 'active after the selected step, or taken in it']]),
        html('div', {class: 'beside'}, this.run, this.charts));
  }

  showRun(check) {
    const {steps} = check.trace;
    const sequence = new Sequence(this.data, check.trace, (at) => this.showStep(steps, at));
    const hide = ({target}) => {
      sequence.hidesIgnored = target.checked;
      sequence.draw();
    };
    refill(this.run, html('h3', {}, `${runTitle(check)}: ${check.name}`),
           html('p', {class: 'soft'}, 'Click a step, or use the arrow keys. ',
                steps.some(({outcome}) => outcome === 'ignored') && html(
                    'label', {}, html('input', {type: 'checkbox', change: hide}),
                    'Hide ignored events')),
           sequence.node);
    Object.assign(this.run, {hidden: false, className: `card run ${check.verdict}`});
    sequence.select(steps.length - 1);
  }

  // A chart with several objects shows the one that moved last.
  showStep(steps, at) {
    const {objects} = this.data;
    const past = steps.slice(0, at + 1);
    this.figures.forEach((figure, chart) => {
      const step = past.findLast(({object}) => objects[object].chart === chart);
      const isNow = step !== undefined && step === steps[at];
      figure.show({vertex: step?.states ?? [], transition: isNow ? step.transitions : []});
      const name = step && objects[step.object].name;
      refill(figure.caption, name !== figure.chart.name && name);
      figure.node.classList.toggle('moving', isNow);
      if (!isNow) return;
      reveal(figure.node.querySelector('.transition.lit') ?? figure.node, this.charts, 40);
    });
  }
}

function main() {
  const data = pageData();
  const view = new DesignView(data);
  const listed = (id, title, lines) =>
      lines.length > 0 && section(id, title, lineList('card lines', lines));
  showPage(data.title, data.verdict, verificationCard(data), [
    checksSection(data.checks, (check) => {
      view.showRun(check);
      view.node.scrollIntoView();
    }),
    view.node,
    listed('assumptions', 'Assumptions', data.assumptions),
    listed('warnings', 'Warnings', data.warnings),
  ].filter(Boolean));
  const traced = data.checks.filter(({trace}) => trace);
  const first = traced.find(({verdict}) => verdict === 'fail') ?? traced[0];
  if (first) view.showRun(first);
}

main();

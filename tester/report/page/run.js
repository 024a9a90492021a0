// The sections about one run. Each adds its timeline to `charts`, to be started once it is shown.

function evidence(run) {
  const linesCard = (title, lines) => lines.length > 0 && card(title, lineList('lines', lines));
  const cards = [
    linesCard('The model allowed', run.allowed),
    linesCard('The model could be in', run.states),
    linesCard('Signals that lay partly outside their bounds', run.partial_overlaps),
    run.verdict !== 'pass' && linesCard('Notes', run.notes),
    linesCard('The program’s standard error ended with', run.stderr),
  ].filter(Boolean);
  return cards.length > 0 && html('div', {class: 'cards'}, cards);
}

function timelineCard(trace, plots, charts) {
  if (trace.actions.length === 0 && plots.length === 0) return null;
  charts.push(new Timeline(trace, plots));
  return charts.at(-1).node;
}

// In a campaign, the page's heading is not about this run, so it has one of its own.
function runSection({run, campaign, plots}, charts) {
  const parts = [campaign && html('p', {}, badge(run.verdict), ' ', sentence(run.reason)),
                 timelineCard(readTrace(run, run.actions), plots, charts), evidence(run)];
  return parts.some(Boolean) && section('run', campaign ? `Seed ${run.seed}` : 'Timeline', parts);
}

function shrunkSection({shrunk, actions, inputs}, charts) {
  const reruns = counted(shrunk.reruns, 'rerun');
  const {run} = shrunk;
  if (!run) {
    return section('shrunk', 'Shrunk run',
                   html('p', {}, `Nothing failed in the same way in ${reruns}.`));
  }
  const notes = [
    `${counted(run.inputs, 'input')}, from ${grouped(inputs)}, after ${reruns}.`,
    !shrunk.finished && 'The search was cut short, so a simpler run may exist.',
    shrunk.repeated === true && 'A rerun repeated it exactly.',
    shrunk.repeated === false && 'A rerun did not repeat it.',
  ];
  return section('shrunk', 'Shrunk run',
                 card(null, html('p', {}, html('b', {}, sentence(run.reason))),
                      notes.filter(Boolean).join(' '), commandBox(run.repeat)),
                 timelineCard(readTrace(run, actions), [], charts));
}

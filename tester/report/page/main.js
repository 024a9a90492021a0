// Puts the page together.

function verdictCard({run, campaign, coverage, model}) {
  const subject = campaign ?? run;
  const edges = coverage.flat();
  const tested = campaign || run.actions.length > 0;
  const span = campaign ? roughTime(campaign.virtual_seconds * 1e9) : formatTime(BigInt(run.time));
  return headerCard(subject, [
    campaign ? ['Runs', grouped(campaign.passed + campaign.failed + campaign.inconclusive)] :
               ['Seed', run.seed],
    tested && ['Inputs', grouped(subject.inputs)],
    tested && ['Outputs', grouped(subject.outputs)],
    ['Time tested', span],
    ['Real time', roughTime(subject.real_seconds * 1e9)],
    edges.length > 0 &&
        [model?.reaches ? 'Transitions taken' : 'Edges taken',
         `${grouped(edges.filter(Boolean).length)} of ${grouped(edges.length)}`],
    subject.replayed && ['Replay of', subject.replayed],
  ], subject.repeat);
}

function main() {
  const data = pageData();
  const {run, campaign, model} = data;
  const charts = [];
  const sections = [
    statisticsSection((campaign ?? run).statistics ?? {}),
    campaign && campaignSection(campaign),
    run && runSection(data, charts),
    run?.shrunk && shrunkSection(run, charts),
    model && modelSection(model, data.coverage, run?.locations ?? [],
                          campaign && run ? `seed ${run.seed}` : 'the run'),
  ].filter(Boolean);
  showPage(data.title, (campaign ?? run).verdict, verdictCard(data), sections);
  for (const chart of charts) chart.start();
}

main();

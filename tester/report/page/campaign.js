// A campaign's verdicts by seed, and its failures by kind.

const MOST_CELLS = 1000;

// The worst first.
const MARKS = [['f', 'fail'], ['i', 'inconclusive'], ['-', 'missing'], ['p', 'pass']];

function seedCell(verdict, attributes = {}) {
  return html('span', {class: `seed ${verdict}`, ...attributes},
              verdict !== 'pass' && SIGNS[verdict]);
}

function seedGrid(campaign, {noun, seedAt, repeat}) {
  const {marks} = campaign;
  const reasons = new Map(campaign.groups.flatMap((group) => group.runs));
  const each = Math.ceil(marks.length / MOST_CELLS);
  const choice = html('div', {class: 'choice', 'aria-live': 'polite'});
  const cells = [];
  let chosen = -1;
  const choose = (index) => {
    cells[chosen]?.node.removeAttribute('aria-selected');
    chosen = clamp(index, 0, cells.length - 1);
    const {node, offset, verdict} = cells[chosen];
    node.setAttribute('aria-selected', true);
    const outcome = reasons.get(offset) ?? (verdict === 'missing' ? 'no result' : verdict);
    refill(choice, html('b', {}, `${noun} ${seedAt(offset)}: `), `${outcome}.`,
           commandBox(repeat(offset)));
  };
  for (let from = 0; from < marks.length; from += each) {
    const part = marks.slice(from, from + each);
    const [mark, verdict] = MARKS.find(([letter]) => part.includes(letter));
    const seeds = each === 1 ? `${noun} ${seedAt(from)}` :
                               `${noun}s ${seedAt(from)} to ${seedAt(from + part.length - 1)}`;
    const node = seedCell(verdict, {role: 'option', title: `${seeds}: ${verdict}`,
                                    click: () => choose(from / each)});
    cells.push({node, verdict, offset: from + part.indexOf(mark)});
  }
  const keydown = (event) => {
    const across = cells.filter(({node}) => node.offsetTop === cells[0].node.offsetTop).length;
    const step = {ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across}[event.key];
    if (!step) return;
    event.preventDefault();
    choose(chosen < 0 ? 0 : chosen + step);
  };
  const missing = marks.length - campaign.passed - campaign.failed - campaign.inconclusive;
  const key = (verdict, count, words) =>
      count > 0 && [seedCell(verdict), `${grouped(count)} ${words}`];
  return card(
      null,
      html('div', {class: 'seeds', tabindex: 0, role: 'listbox', 'aria-label': 'Verdicts by seed',
                   keydown}, cells.map(({node}) => node)),
      legend([key('pass', campaign.passed, 'passed'), key('fail', campaign.failed, 'failed'),
              key('inconclusive', campaign.inconclusive, 'inconclusive'),
              key('missing', missing, 'with no result'),
              each > 1 && `Each square is the worst of ${grouped(each)} seeds.`,
              'Pick a square for its reason and its command.']),
      choice);
}

function groupCard({verdict, kind, count, runs}, {noun, seedAt, repeat}) {
  const [offset, reason] = runs[0];
  const listed =
      runs.length < count ? `The first ${grouped(runs.length)}` : `All ${grouped(count)}`;
  return html(
      'div', {class: `card group ${verdict}`},
      html('h3', {}, html('span', {class: 'toned'}, `${SIGNS[verdict]} `),
           kind.replaceAll('-', ' '),
           soft(` · ${counted(count, 'run')} ${verdict === 'fail' ? 'failed' : verdict}`)),
      `${noun} ${seedAt(offset)}: ${reason}.`, commandBox(repeat(offset)),
      count > 1 && folded({class: 'list'}, listed, () => table(
          [noun, 'Reason'], runs.map(([at, words]) => [seedAt(at), words]))));
}

function campaignSection(campaign) {
  const seedAt = (offset) => BigInt(campaign.first_seed) + BigInt(offset);
  const repeat = (offset) =>
      [campaign.before_seed, String(seedAt(offset)), campaign.after_seed].filter(Boolean).join(' ');
  // The runs of a suite are numbered by its tests.
  const naming = {noun: campaign.before_seed.endsWith(' --only') ? 'Test' : 'Seed', seedAt, repeat};
  return section('seeds', `${naming.noun}s`, seedGrid(campaign, naming),
                 campaign.groups.map((group) => groupCard(group, naming)));
}

// Checks the pages in page_test.cc's frames, and leaves a line for each as the document's text.
'use strict';

const HOSTILE = '</script><!--<script><img src=x onerror=alert(1)>"\'&amp;\\x1b\ufffd@DATA@';

function equal(actual, expected) {
  if (actual !== expected) throw new Error(`${actual} is not ${expected}`);
}

function has(text, part) {
  if (!text.includes(part)) throw new Error(`"${part}" is not in "${text}"`);
}

class Page {
  constructor(frame) { this.root = frame.contentDocument; }
  one(selector) { return this.root.querySelector(selector); }
  all(selector) { return [...this.root.querySelectorAll(selector)]; }
  text(selector) { return this.all(selector).map((node) => node.textContent).join('|'); }
  box(selector) { return this.one(selector).getBoundingClientRect(); }
  from() { return BigInt(this.one('.chart').dataset.from); }
  span() { return BigInt(this.one('.chart').dataset.to) - this.from(); }
  click(words) { this.all('button').find((node) => node.textContent.startsWith(words)).click(); }

  press(key, times = 1, selector = '.chart') {
    while (times-- > 0) this.one(selector).dispatchEvent(new KeyboardEvent('keydown', {key}));
  }
}

// Each state lies in its parent and clear of its siblings, and each arrow joins its two ends.
function checkStatecharts(page) {
  const {charts} = JSON.parse(page.text('#data'));
  const holds = (box, x, y, margin) => box.left - margin <= x && x <= box.right + margin &&
      box.top - margin <= y && y <= box.bottom + margin;
  equal(page.all('.statechart .canvas').length, charts.length);
  page.all('.statechart .canvas').forEach((canvas, chart) => {
    const {vertices, transitions} = charts[chart];
    const boxes = vertices.map((_, at) => canvas.querySelector(
        `.vertex[data-index="${at}"] > g > *`).getBoundingClientRect());
    boxes.forEach((a, at) => boxes.forEach((b, other) => {
      if (vertices[at].parent === other) {
        equal(holds(b, a.left, a.top, 0) && holds(b, a.right, a.bottom, 0), true);
      } else if (at !== other && vertices[at].parent === vertices[other].parent) {
        equal(a.right < b.left || b.right < a.left || a.bottom < b.top || b.bottom < a.top, true);
      }
    }));
    transitions.forEach(({source, targets}, at) => {
      const wires = canvas.querySelectorAll(`.transition[data-index="${at}"] .wire`);
      equal(wires.length, targets.length);
      wires.forEach((wire, branch) => {
        for (const [length, end] of [[0, source], [wire.getTotalLength(), targets[branch]]]) {
          const {x, y} = wire.getPointAtLength(length).matrixTransform(wire.getScreenCTM());
          equal(holds(boxes[end], x, y, 5), true);
        }
      });
    });
  });
}

const CHECKS = {
  verified(page) {
    checkStatecharts(page);
    equal(page.text('.missed .name'), 'Lost');
    equal(page.text('.canvas .transition.missed text'), 'nak');
    equal(page.text('.run h3'), 'Counterexample: no deadlock');
    equal(page.text('.lanes .name title'), 'outside|Client|Server');
    equal(page.box('.run').right <= page.box('.charts').left, true);
    equal(page.text('.ending'), 'deadlock: nothing can happen any more');
    equal(page.text('.canvas .lit .name'), 'Waiting|Ready');
    page.press('ArrowUp', 1, '.sequence');
    equal(page.text('.canvas .lit .name'), 'Waiting|Up|Busy');
    equal(page.text('.canvas .transition.lit text'), 'ask');
    const [, client, server] = page.all('.lanes .name').map((node) => node.getAttribute('x'));
    equal(page.one('.step[aria-selected] .wire').getAttribute('d'), `M${client} 18H${server}`);
    has(page.text('.step[data-step="2"] .soft'), 'sends ask to Server');
    page.one('.run input').click();
    equal(page.all('.step').length, 5);
    page.click('Witness');
    equal(page.all('.step').length, 500);
    page.click('100 earlier steps');
    equal(page.all('.step').length, 600);
    equal(page.all('.cycle .step').length, 2);
    page.click('Counterexample');
  },

  named(page) {
    equal(page.all('script').length, 2);
    equal(page.all('img').length, 0);
    for (const selector of ['h1', '.check b', '.check li', '.run h3', '.ending', '.lanes title',
                            '.step title', '.statechart summary', '.vertex title',
                            '.canvas .transition title', '#assumptions li', '#warnings li']) {
      has(page.text(selector), HOSTILE);
    }
    has(page.text('#design .legend'), 'nothing is marked as unreachable');
  },

  uml: checkStatecharts,
  scxml: checkStatecharts,

  late(page) {
    const due = 2n ** 57n + 5000000001n;
    has(page.text('.facts'), '18446744073709551615');
    equal(page.one('.unrepeatable'), null);
    page.click('Whole run');
    equal(page.span() > due, true);
    page.press('+', 60);
    equal(page.span(), 10n);
    equal(page.from() <= due + 1n && due + 1n <= page.from() + 10n, true);
    page.click('The miss: 1ns');
    const late = page.box('.late');
    const nanosecond = Number(page.one('clipPath rect').getAttribute('width')) / 10;
    equal(Math.abs(late.x + late.width / 2 - page.box('.allowed').right - nanosecond) < 2, true);
    has(page.text('.chart text'), 'deadline 40031h59m53.075855873s');
    page.press('-', 70);
    equal(page.span() > due && page.span() < 2n * due, true);
  },

  signals(page) {
    has(page.text('.dropped'), 'last 100,000 events. The 5 before');
    equal(page.box('.ring[r="7"]').bottom < page.box('.envelope').top, true);
    page.press('0');
    has(page.text('.events summary'), '100,000 events in view');
    equal(page.one('.chart').outerHTML.length < 300000, true);
    equal(page.box('.envelope').height > 50, true);
  },

  hostile(page) {
    equal(page.all('script').length, 2);
    equal(page.all('img').length, 0);
    equal(page.text('h1'), `${HOSTILE}.`);
    equal(page.text('.lines li'), Array(5).fill(HOSTILE).join('|'));
    has(page.root.title, HOSTILE);
    has(page.text('header .unrepeatable'), 'This run may not repeat: </script><!--<script><img');
    has(page.text('.canvas .place.last title'), HOSTILE);
    equal(page.all('#shrunk .chart').length, 1);
    equal(page.all('.canvas .missed .wire').length, 2);
    // The model has no coordinates of its own.
    const places = page.all('.canvas .place').map((node) => node.querySelector('circle'));
    const apart = (a, b) =>
        Math.hypot(...['cx', 'cy'].map((n) => a.getAttribute(n) - b.getAttribute(n)));
    equal(places.length, 3);
    equal(places.every((a) => places.every((b) => a === b || apart(a, b) > 100)), true);
  },

  plots(page) {
    equal(page.one('#model'), null);
    equal(page.all('.chart .curve').length, 4);
    has(page.text('.legend'), 'node 3');
  },

  lamp(page) {
    has(page.text('header .badge'), 'pass');
    const {model, coverage} = JSON.parse(page.text('#data'));
    equal(page.all('.canvas svg').length, model.processes.length);
    equal(page.all('.canvas .taken .wire').length, coverage.flat().filter(Boolean).length);
    const offset = (a, b) => Math.sign(a - b);
    const [first, second] = model.processes[0].locations;
    const drawn = page.all('.canvas .place').map((node) => node.querySelector('circle'));
    equal(offset(drawn[1].getAttribute('cx'), drawn[0].getAttribute('cx')),
          offset(second.at[0], first.at[0]));
    const [span, {x, y, width}] = [page.span(), page.box('.chart')];
    page.one('.chart').dispatchEvent(new WheelEvent(
        'wheel', {ctrlKey: true, deltaY: -150, clientX: x + width / 2, clientY: y + 70}));
    equal(page.span(), span / 2n);
    const from = page.from();
    page.press('ArrowRight');
    equal(page.from() - from, span / 10n);
  },

  campaign(page) {
    const {campaign} = JSON.parse(page.text('#data'));
    equal(page.all('.seeds .seed').length, 30);
    has(page.text('header .unrepeatable'), 'and 20 more may not repeat: process ids differ');
    equal(page.all('.seeds .fail').length, campaign.failed);
    const seed = campaign.marks.indexOf('f') + 1;
    page.press('ArrowRight', seed, '.seeds');
    has(page.text('.choice'), `Seed ${seed}: at `);
    has(page.text('.choice pre'), `--seed ${seed} --for 20s`);
    equal(page.text('#run h2'), `Seed ${seed}`);
  },
};

addEventListener('load', () => {
  document.body.textContent = Object.entries(CHECKS).map(([name, check]) => {
    try {
      const page = new Page(document.getElementById(name));
      check(page);
      equal(/NaN|undefined|Infinity/.test(page.one('main').innerHTML), false);
      return `${name}: ok\n`;
    } catch (error) {
      return `${name}: ${error.stack}\n`;
    }
  }).join('');
});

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

const CHECKS = {
  late(page) {
    const due = 2n ** 57n + 5000000001n;
    has(page.text('.facts'), '18446744073709551615');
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

// Building blocks. Strings reach the document only through these, as text nodes and attributes.

// Makes visible the characters that would hide, or reorder the text round them.
function visible(text) {
  return String(text).replace(
      /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, (character) => {
        const code = character.charCodeAt(0).toString(16);
        return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, '0')}`;
      });
}

// Children may be nested lists, and those that are null, undefined or false are left out.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(name, value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child === null || child === undefined || child === false) continue;
    node.append(child instanceof Node ? child : visible(child));
  }
  return node;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

// `steps` is the path's data, or a list of its parts.
function svgPath(look, steps, more) {
  return svg('path', {class: look, d: [steps].flat().join(''), ...more});
}

function svgText(look, x, y, words, anchor) {
  return svg('text', {class: look, x, y, 'text-anchor': anchor}, words);
}

function refill(node, ...children) {
  node.replaceChildren();
  return fill(node, {}, children);
}

const clamp = (value, low, high) => (value < low ? low : value > high ? high : value);
const largest = (values, least = 0) => values.reduce((a, b) => Math.max(a, b), least);
const total = (values) => values.reduce((a, b) => a + b, 0);
const rounded = (...numbers) => numbers.flat().map((value) => value.toFixed(1)).join(' ');
const grouped = (number) => number.toLocaleString('en-US');
const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? '' : 's'}`;
const sentence = (text) => text && `${text[0].toUpperCase()}${text.slice(1)}.`;

// The items in lists, by their keys.
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(keyOf(item))) groups.set(keyOf(item), []);
    groups.get(keyOf(item)).push(item);
  }
  return groups;
}

function shortened(text, most) {
  const characters = [...visible(text).replace(/\s+/g, ' ').trim()];
  return characters.length > most ? `${characters.slice(0, most - 1).join('')}…` :
                                    characters.join('');
}

// Fills lines of about `width` with the parts. The last of `most` lines takes all the rest.
function inRows(parts, width, most) {
  const lines = [];
  for (const part of parts.filter(Boolean)) {
    const joins = lines.length === most || lines.at(-1)?.length + part.length < width;
    lines.push(joins ? `${lines.pop()} ${part}` : part);
  }
  return lines;
}

const SIGNS = {pass: '✓', fail: '✕', inconclusive: '?'};

function badge(verdict) {
  return html('span', {class: `badge ${verdict}`}, `${SIGNS[verdict]} ${verdict}`);
}

const soft = (words) => html('span', {class: 'soft'}, words);
const card = (title, ...body) => html('div', {class: 'card'}, title && html('h3', {}, title), body);

function section(id, title, ...children) {
  return html('section', {id}, html('h2', {}, title), children);
}

function facts(pairs) {
  return html('dl', {class: 'facts'}, pairs.filter(Boolean).map(
      ([name, value]) => html('div', {}, html('dt', {}, name), html('dd', {}, value))));
}

function commandBox(command) {
  if (!command) return null;
  const text = html('pre', {}, command);
  const copy = async ({target}) => {
    getSelection().selectAllChildren(text);
    try {
      await navigator.clipboard.writeText(command);
      target.textContent = 'Copied';
    } catch {
      target.textContent = 'Selected';  // The browser keeps its clipboard from this page.
    }
  };
  return html('div', {class: 'command'}, text, html('button', {click: copy}, 'Copy'));
}

function headerCard({verdict, reason, unrepeatable}, pairs, command) {
  return html('header', {class: `card ${verdict}`}, badge(verdict),
              html('h1', {}, sentence(reason)), facts(pairs), commandBox(command),
              unrepeatable ? html('p', {class: 'unrepeatable'}, unrepeatable.trimEnd()) : null);
}

const lineList = (look, lines) => html('ul', {class: look}, lines.map((it) => html('li', {}, it)));

function table(headings, rows) {
  return html('table', {},
              html('thead', {}, html('tr', {}, headings.map((text) => html('th', {}, text)))),
              html('tbody', {}, rows.map(
                  (row) => html('tr', {}, row.map((cell) => html('td', {}, cell))))));
}

// A <details> whose body is made when it is first opened.
function folded(attributes, summary, makeBody, open = false) {
  const node = html('details', attributes, html('summary', {}, summary));
  const unfold = () => {
    if (node.open && node.children.length === 1) fill(node, {}, [makeBody(node)]);
  };
  node.open = open;
  unfold();
  node.addEventListener('toggle', unfold);
  return node;
}

// A card with a drawing over its `list`. `draw` is false if there is too much to draw. It gives the
// `shapes`, their size, the `least` share of that they shrink to, and the `room` for the card.
function drawingCard({look, summary, label, open}, list, draw) {
  return folded({class: `card ${look}`}, summary, (node) => {
    if (!draw) return [html('p', {class: 'soft'}, 'It is too large to draw.'), list];
    const {shapes, corner = [0, 0], width, height, least, room} = draw();
    node.style.flexBasis = `${room}px`;
    return [html('div', {class: 'canvas'}, svg('svg', {
      viewBox: rounded(corner, width, height), role: 'img', 'aria-label': visible(label),
      style: `max-width: ${width}px; min-width: ${width * least}px`,
    }, shapes)), list];
  }, open);
}

// Each entry is a sample and its meaning.
function legend(entries) {
  return html('p', {class: 'legend soft'},
              entries.filter(Boolean).map((entry) => html('span', {}, entry)));
}

function swatch(...shapes) {
  return svg('svg', {width: 24, height: 18, 'aria-hidden': true}, shapes);
}

const pageData = () => JSON.parse(document.getElementById('data').textContent);

function showPage(title, verdict, header, sections) {
  document.title = visible([verdict.toUpperCase(), title, 'Lockstep'].filter(Boolean).join(' · '));
  document.body.append(
      html('nav', {}, html('b', {}, 'Lockstep', title && ` · ${title}`),
           sections.map(({id, firstChild}) => html('a', {href: `#${id}`}, firstChild.textContent))),
      html('main', {}, header, sections));
}

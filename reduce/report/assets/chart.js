// What every chart shares: text, scales, axes, a legend, and a frame with a button that saves it.
// All styling is in attributes, so that the file looks as the page does.

const NARROW = 556,
  WIDE = Math.max(NARROW, Math.min(1140, innerWidth - 80)), // so that text keeps its size in a narrow window
  AXIS_HEIGHT = 38, // of a bottom axis with its title
  CHART_FONT = "Helvetica, Arial, sans-serif";
const RULERS = ["", "bold "].map(weight =>
  Object.assign(html("canvas").getContext("2d"), {font: `${weight}12px ${CHART_FONT}`}),
);

function textWidth(text, bold) {
  return RULERS[bold ? 1 : 0].measureText(text).width;
}

// XML cannot hold most control characters.
function xmlText(text) {
  return String(text).replace(/[\0-\x08\x0b-\x1f\ufffe\uffff]/g, "\ufffd");
}

function tooltip(text) {
  return text && svg("title", {}, xmlText(text));
}

// Text that is wider than `room` loses its middle, and has the whole as its tooltip.
function label(x, y, text, {room = Infinity, anchor, colour, bold, ...more} = {}) {
  const characters = [...xmlText(text)];
  let shown = characters.join("");
  for (let half = Math.min(characters.length >> 1, 120); half > 0 && textWidth(shown, bold) > room; half--)
    shown = `${characters.slice(0, half).join("")}…${characters.slice(-half).join("")}`;
  return svg(
    "text",
    {x, y, dy: "0.35em", "text-anchor": anchor, fill: colour, "font-weight": bold && "bold", ...more},
    shown,
    shown !== text && tooltip(text),
  );
}

function line(x1, y1, x2, y2, stroke = RULE, more = {}) {
  return svg("line", {x1, y1, x2, y2, stroke, ...more});
}

// A rectangle with the first of `texts` that fits inside it.
function block(x, y, width, height, colour, tip, ...texts) {
  const text = texts.find(candidate => textWidth(candidate) + 6 <= width);
  return svg(
    "g",
    {},
    tooltip(tip),
    svg("rect", {x, y, width, height, fill: colour, stroke: width > 3 && WHITE, "stroke-width": 0.6}),
    text && label(x + width / 2, y + height / 2, text, {anchor: "middle", colour: inkOn(colour)}),
  );
}

function roundStep(span, steps) {
  const unit = 10 ** Math.floor(Math.log10(span / steps));
  return unit * [1, 2, 5, 10].find(factor => unit * factor * steps >= span);
}

// A function from values to positions, with `ticks` and their `decimals`. Unless `exact`, it grows to end on ticks.
function scale([low, high], [from, to], {steps = 5, exact = false, whole = false} = {}) {
  if (!(high > low)) high = low + 1;
  const step = Math.max(roundStep(high - low, steps), whole ? 1 : 0);
  if (!exact) [low, high] = [Math.floor(low / step + 1e-9) * step, Math.ceil(high / step - 1e-9) * step];
  const position = value => from + ((value - low) / (high - low)) * (to - from);
  position.ticks = [];
  position.decimals = Math.max(0, Math.ceil(-Math.log10(step) - 1e-9));
  for (let i = Math.ceil(low / step - 1e-9); i * step <= high + step * 1e-9; i++) position.ticks.push(i * step || 0);
  return position;
}

function bottomAxis(x, top, bottom, title, format = brief) {
  const middle = (x(x.ticks[0]) + x(x.ticks.at(-1))) / 2;
  return [
    x.ticks.map(tick => [
      line(x(tick), top, x(tick), bottom + 3),
      label(x(tick), bottom + 12, format(tick, x.decimals), {anchor: "middle", colour: SOFT}),
    ]),
    title && label(middle, bottom + 29, title, {anchor: "middle", colour: SOFT}),
  ];
}

function leftAxis(y, left, right, title, format = brief) {
  const middle = (y(y.ticks[0]) + y(y.ticks.at(-1))) / 2;
  return [
    y.ticks.map(tick => [
      line(left - 3, y(tick), right, y(tick)),
      label(left - 6, y(tick), format(tick, y.decimals), {anchor: "end", colour: SOFT}),
    ]),
    label(0, 0, title, {anchor: "middle", colour: SOFT, transform: `translate(8 ${middle}) rotate(-90)`}),
  ];
}

// Entries are {name, colour, tip, swatch}, where `swatch(x, y)` draws something other than a square.
function legend(entries, width) {
  let x = 0,
    y = 8;
  const marks = entries.map(({name, colour, tip, swatch}) => {
    const room = Math.min(textWidth(name) + 1, width - 16);
    if (x > 0 && x + room + 16 > width) [x, y] = [0, y + 18];
    const mark = svg(
      "g",
      {},
      tooltip(tip),
      swatch?.(x + 6, y) ?? svg("rect", {x, y: y - 6, width: 12, height: 12, rx: 2, fill: colour}),
      label(x + 16, y, name, {room}),
    );
    x += room + 30;
    return mark;
  });
  return {marks, height: entries.length ? y + 14 : 0};
}

// `marks` fill width × height; the title and the legend go above them.
function chart({title, width, height, entries = [], caption}, ...marks) {
  const heading = wrapText(title, ((width - 100) * 12) / 13, true),
    below = 10 + heading.length * LINE_PITCH;
  const key = legend(entries, width),
    top = below + 4 + key.height;
  const picture = svg(
    "svg",
    {
      viewBox: `0 0 ${width} ${top + height}`,
      width,
      height: top + height,
      role: "img",
      "aria-label": xmlText(title),
      "font-family": CHART_FONT,
      "font-size": 12,
      fill: INK,
    },
    svg("rect", {width, height: top + height, fill: WHITE}),
    paragraph(0, 11, heading, {bold: true, "font-size": 13}),
    svg("g", {transform: `translate(0 ${below})`}, key.marks),
    svg("g", {transform: `translate(0 ${top})`}, marks),
  );
  return html(
    "figure",
    {style: `max-width:${width * 1.25}px`},
    picture,
    html("button", {click: () => saveChart(picture, title, caption)}, "Save SVG"),
    caption && html("figcaption", {}, caption),
  );
}

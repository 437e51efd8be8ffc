// The critical path by calling context, as a flame graph with the outermost function at the top. Its frames are one
// stop of the Tab key, within which the arrows move.

const FRAME_HEIGHT = 20,
  LEAST_FRAME_WIDTH = 1,
  FRAME_COLOURS = {own: ORANGE, library: SKY},
  INLINED_LIGHTENING = 0.6;

// The root stands for all cycles. A caller's row comes before those of its callees.
function callTree(rows) {
  const root = {function: "all", total_cycles: Math.round(rows[0].total_cycles / rows[0].share), share: 1, callees: []},
    nodes = new Map();
  for (const row of rows) {
    const node = {...row, caller: nodes.get(row.parent) ?? root, callees: []};
    nodes.set(row.node, node);
    node.caller.callees.push(node);
  }
  return root;
}

function frameColour({library, inlined}) {
  return lighten(library ? FRAME_COLOURS.library : FRAME_COLOURS.own, inlined ? INLINED_LIGHTENING : 0);
}

function frameName(node) {
  return `${node.function}${node.inlined ? " [inlined]" : ""}`;
}

function frameInWords(node) {
  if (!node.caller) return "all of the window";
  const self = percent((node.share * node.self_cycles) / node.total_cycles);
  return (
    `${placedName(frameName(node), node.module)}: total ${counted(node.total_cycles, "cycle")} (${percent(node.share)}), ` +
    `self ${count(node.self_cycles)} (${self})${node.calls > 0 ? `, ${counted(node.calls, "call")}` : ""}`
  );
}

// Each is {node, x, width, level}. The callers of `zoomed` lie above it, at full width.
function placeFrames(zoomed) {
  const frames = [];
  for (let node = zoomed.caller; node; node = node.caller) frames.unshift({node, x: 0, width: WIDE, above: true});
  frames.forEach((one, level) => (one.level = level));
  const widthOf = node => (WIDE * node.total_cycles) / zoomed.total_cycles;
  (function place(node, x, level) {
    if (widthOf(node) < LEAST_FRAME_WIDTH) return;
    frames.push({node, x, width: widthOf(node), level});
    for (const callee of node.callees) {
      place(callee, x, level + 1);
      x += widthOf(callee);
    }
  })(zoomed, 0, frames.length);
  return frames;
}

function frameMark({node, x, width, level, above}) {
  const colour = node.caller && !above ? frameColour(node) : PALE_GREY,
    y = level * FRAME_HEIGHT,
    name = frameName(node);
  const text = [`${name} ${percent(node.share)}`, name].find(one => textWidth(one) + 8 <= width) ?? node.function;
  return svg(
    "g",
    {role: "button", tabindex: -1},
    tooltip(frameInWords(node)),
    svg("rect", {x, y, width, height: FRAME_HEIGHT - 1, fill: colour, stroke: width > 3 && WHITE, "stroke-width": 0.6}),
    width > 36 &&
      label(x + 4, y + FRAME_HEIGHT / 2, text, {
        room: width - 8,
        "font-style": node.inlined ? "italic" : null,
        "pointer-events": "none",
      }),
  );
}

function flameChart(zoomed, frames, marks) {
  const entries = [
    {name: "your code", colour: frameColour({})},
    {name: "yours, inlined", colour: frameColour({inlined: true})},
    {name: "library", colour: frameColour({library: true})},
    {name: "library, inlined", colour: frameColour({library: true, inlined: true})},
  ].filter(({colour}) => frames.some(({node, above}) => node.caller && !above && frameColour(node) === colour));
  const height = (Math.max(...frames.map(one => one.level)) + 1) * FRAME_HEIGHT,
    caption = zoomed.caller && `Zoomed to ${frameName(zoomed)}, which has ${percent(zoomed.share)} of the cycles.`;
  const figure = chart({title: "Cycles by calling context", width: WIDE, height, entries, caption}, marks);
  figure.firstChild.setAttribute("role", "group");
  return figure;
}

// Where an arrow leads from a frame.
function neighbourFrame(frames, from, key) {
  const row = frames.filter(one => one.level === from.level);
  return {
    ArrowUp: frames.find(one => one.node === from.node.caller),
    ArrowDown: frames.find(one => one.node.caller === from.node),
    ArrowLeft: row[row.indexOf(from) - 1],
    ArrowRight: row[row.indexOf(from) + 1],
  }[key];
}

function flameGraph(root) {
  const body = html("div"),
    status = html("p", {role: "status"});

  function zoom(zoomed, takesFocus = true) {
    const frames = placeFrames(zoomed),
      marks = new Map(frames.map(one => [one, frameMark(one)]));
    function select(chosen, focuses) {
      for (const [one, mark] of marks) mark.setAttribute("tabindex", one === chosen ? 0 : -1);
      if (!focuses) return;
      marks.get(chosen).focus();
      status.textContent = frameInWords(chosen.node);
    }
    const press = one => event => {
      if (event.altKey || event.ctrlKey || event.metaKey) return;
      if (event.key === "Enter" || event.key === " ") zoom(one.node);
      else if (event.key === "Escape") zoom(root);
      else if (event.key.startsWith("Arrow")) select(neighbourFrame(frames, one, event.key) ?? one, true);
      else return;
      event.preventDefault();
    };
    for (const [one, mark] of marks) {
      const mouseenter = () => (status.textContent = frameInWords(one.node));
      fill(mark, {click: () => zoom(one.node), keydown: press(one), mouseenter}, []);
    }
    body.replaceChildren(flameChart(zoomed, frames, [...marks.values()]));
    select(
      frames.find(one => one.node === zoomed),
      takesFocus,
    );
  }

  zoom(root, false);
  return html("div", {class: "flame"}, body, status);
}

function flameSection({callers}) {
  if (!callers) return null;
  const rows = callers.rows.filter(row => row.total_cycles > 0),
    named = rows.some(row => row.function !== "unknown");
  return section(
    "calls",
    "Calls",
    named
      ? "Each function is as wide as its cycles, with those that it calls beneath it; the width that they leave is " +
          "its own. Click one to zoom, or use the arrows and Enter. Escape, or a click on the top, zooms out."
      : "The trace does not tell which functions ran.",
    named && flameGraph(callTree(rows)),
    callers.total > callers.rows.length &&
      caution("largest-calls", `These are the costliest ${callers.rows.length} of ${count(callers.total)} frames.`),
    notesOf(callers),
    named && foldedTable("Self and total cycles", callers),
  );
}

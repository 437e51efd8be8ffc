// Points and curves on two axes.

const PLOT = {left: 76, right: NARROW - 22, top: 8, bottom: 228};
const MARKER_SHAPES = ["M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "M-4-4h8v8h-8z", "M0-5l5 9h-10z", "M0-5l5 5-5 5-5-5z"];

// Series differ in shape as well as in colour.
function marker(x, y, colour, shape = 0, tip = null, more = {}) {
  return svg(
    "path",
    {d: MARKER_SHAPES[shape % MARKER_SHAPES.length], transform: `translate(${x} ${y})`, fill: colour, ...more},
    tooltip(tip),
  );
}

function plotX(range) {
  return scale(range, [PLOT.left, PLOT.right]);
}

function plotY(range) {
  return scale(range, [PLOT.bottom, PLOT.top]);
}

function plot({x, y, xTitle, yTitle, xFormat, yFormat, ...frame}, ...marks) {
  return chart(
    {width: NARROW, height: PLOT.bottom + AXIS_HEIGHT, ...frame},
    bottomAxis(x, PLOT.top, PLOT.bottom, xTitle, xFormat),
    leftAxis(y, PLOT.left, PLOT.right, yTitle, yFormat),
    marks,
  );
}

// A null point leaves a gap.
function curve(points, stroke, width) {
  const steps = points.map((point, i) => (point ? `${points[i - 1] ? "L" : "M"}${point[0]} ${point[1]}` : ""));
  return svg("path", {d: steps.join(""), fill: "none", stroke, "stroke-width": width});
}

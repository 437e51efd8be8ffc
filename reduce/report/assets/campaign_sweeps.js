// A curve for each setting that the campaign sweeps, with the other swept settings held.

const SWEEPS_A_PAGE = 4,
  SWEEP_TICKS = 9,
  FLAT_RANGE = [0.98, 1.02];

// A point of a sweep is named NAME+KEY=VALUE..., with its keys sorted.
function sweptSettings(machine) {
  let family = machine.name;
  const swept = [];
  for (const setting of [...machine.set].sort((a, b) => (a.key < b.key ? 1 : -1))) {
    const suffix = `+${setting.key}=${setting.text}`;
    if (!family.endsWith(suffix)) continue;
    family = family.slice(0, -suffix.length);
    swept.unshift(setting);
  }
  return swept.map(setting => ({
    ...setting,
    machine: machine.name,
    title: [
      `${family}: ${setting.key}`,
      ...swept.filter(other => other !== setting).map(other => `${other.key}=${other.text}`),
    ].join(" · "),
  }));
}

// Numbers lie to scale, which is logarithmic when they span a factor of 8; words lie evenly. The ticks are the points,
// which this sorts.
function sweepScale(points) {
  const numeric = points.every(point => typeof point.value === "number");
  if (numeric) points.sort((a, b) => a.value - b.value);
  const logarithmic = numeric && points[0].value > 0 && points.at(-1).value >= 8 * points[0].value;
  const places = points.map((point, i) => (logarithmic ? Math.log(point.value) : numeric ? point.value : i));
  const linear = scale(extent(places), [PLOT.left + 20, PLOT.right - 20], {exact: true}),
    x = i => linear(places[i]);
  x.ticks = [];
  points.forEach((point, i) => {
    if (!i || x(i) - x(x.ticks.at(-1)) >= Math.max(textWidth(point.text) + 6, points.length > SWEEP_TICKS ? 40 : 0))
      x.ticks.push(i);
  });
  return {x, xTitle: `${points[0].key}${logarithmic ? " (logarithmic)" : ""}`, xFormat: i => points[i].text};
}

// A series for each benchmark and one for their mean, without those that have no point.
function sweepSeries(benchmarks, speedups, points) {
  const few = benchmarks.length <= SERIES_COLOURS.length;
  const series = benchmarks.map((name, i) => ({
    name,
    colour: few ? SERIES_COLOURS[i] : PALE_GREY,
    shape: i,
    marked: few,
    width: 1.5,
  }));
  if (benchmarks.length > 1) series.push({name: "geomean", colour: INK, shape: 0, marked: true, width: 3});
  return series
    .map(one => {
      const rows = points.map(({machine}) => speedups.get(runKey({benchmark: one.name, machine})));
      return {...one, name: speedupName(rows[0]), values: rows.map(row => row.speedup)};
    })
    .filter(one => one.values.some(value => value != null));
}

function sweepChart(report, speedups, title, points) {
  const axis = sweepScale(points),
    series = sweepSeries(report.benchmarks, speedups, points);
  const ratios = series.flatMap(one => one.values).filter(value => value != null);
  const y = plotY(ratios.every(ratio => ratio === 1) ? FLAT_RANGE : extent([1, ...ratios])),
    format = timesAmong(ratios);
  const marks = series.map(({name, colour, shape, marked, width, values}) =>
    svg(
      "g",
      {},
      tooltip(name),
      curve(
        values.map((value, i) => value != null && [axis.x(i), y(value)]),
        colour,
        width,
      ),
      marked &&
        values.map(
          (value, i) =>
            value != null &&
            marker(axis.x(i), y(value), colour, shape, `${name} on ${points[i].machine}: ${format(value)}`),
        ),
    ),
  );
  const entries = series
    .filter(one => one.marked)
    .map(({name, colour, shape}) => ({name, swatch: (x, y) => marker(x, y, colour, shape)}));
  return plot(
    {
      title,
      ...axis,
      y,
      yTitle: "speedup over the baseline",
      yFormat: timesTick,
      entries: entries.length < series.length ? [{name: "each benchmark", colour: PALE_GREY}, ...entries] : entries,
    },
    line(PLOT.left, y(1), PLOT.right, y(1), SOFT, {"stroke-dasharray": "4 3"}),
    marks,
  );
}

// The mean is of the same benchmarks at every point, so one that lacks a point anywhere is in none.
function meanCaution(report) {
  const lacking = report.tables.speedup.rows.filter(row => row.run && row.speedup == null),
    names = [...new Set(lacking.map(row => row.benchmark))];
  return (
    names.length > 0 &&
    report.benchmarks.length > 1 &&
    caution(
      `mean-of-${report.benchmarks.length - names.length}`,
      `The geomean leaves out the benchmarks that lack a speedup on some machine: ${names.join(", ")}.`,
    )
  );
}

function sweepSection(report) {
  const sweeps = [...groupBy(report.machines.flatMap(sweptSettings), point => point.title)].filter(
    ([, points]) => points.length > 1,
  );
  const speedups = new Map(report.tables.speedup.rows.map(row => [runKey(row), row]));
  return (
    sweeps.length > 0 &&
    section(
      "sweeps",
      "Sweeps",
      `Speedup over ${report.baseline} as one setting changes. A run that did not pass leaves a gap.`,
      pager(
        sweeps,
        SWEEPS_A_PAGE,
        ([title]) => title,
        page =>
          html(
            "div",
            {class: "pair"},
            page.map(([title, points]) => sweepChart(report, speedups, title, points)),
          ),
      ).element,
      meanCaution(report),
    )
  );
}

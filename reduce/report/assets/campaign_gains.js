// What replay predicted for each suggested change, against what simulating it gave.

const GAIN_COLUMNS = ["change", "status", "predicted_speedup", "simulated_speedup", "error"],
  BEST_GAINS = 8;

// Ratios lie on logarithmic axes, so that one large gain does not crowd the rest into a corner.
function ratioScale([low, high], range) {
  const linear = scale([Math.log(low / 1.04), Math.log(high * 1.04)], range, {exact: true}),
    position = ratio => linear(Math.log(ratio));
  const {ticks, decimals} =
    high / low < 3 ? scale([low, high], range, {exact: true}) : {ticks: [0.25, 0.5, 1, 1.5, 2, 3, 5, 10, 20, 50, 100]};
  return Object.assign(position, {decimals, ticks: ticks.filter(tick => tick >= low / 1.04 && tick <= high * 1.04)});
}

function gainChart(rows) {
  const ratios = rows.flatMap(row => [row.predicted_speedup, row.simulated_speedup]),
    range = extent([1, 1.05, ...ratios]),
    format = timesAmong(ratios);
  const x = ratioScale(range, [PLOT.left, PLOT.right]),
    y = ratioScale(range, [PLOT.bottom, PLOT.top]);
  return plot(
    {
      title: "Predicted against confirmed speedup",
      x,
      y,
      xTitle: "predicted by replay",
      yTitle: "confirmed by simulation",
      xFormat: timesTick,
      yFormat: timesTick,
      caption: "On the dashed line the prediction was exact; above it, the change did better.",
    },
    line(x(range[0]), y(range[0]), x(range[1]), y(range[1]), SOFT, {"stroke-dasharray": "4 3"}),
    rows.map(row =>
      svg(
        "a",
        {href: row.run.link},
        marker(
          x(row.predicted_speedup),
          y(row.simulated_speedup),
          BLUE,
          0,
          `${row.benchmark} on ${row.machine}, ${row.change}: ` +
            `predicted ${format(row.predicted_speedup)}, confirmed ${format(row.simulated_speedup)}`,
          {"fill-opacity": 0.65},
        ),
      ),
    ),
  );
}

function bestGains(rows) {
  const ranked = [...rows].sort((a, b) => b.simulated_speedup - a.simulated_speedup);
  const best = [...groupBy(ranked, row => row.benchmark).values()].map(own => own[0]);
  const format = timesAmong(best.slice(0, BEST_GAINS).map(row => row.simulated_speedup));
  return valueBars(
    {
      title: "Each benchmark's largest confirmed gain",
      axis: "speedup over that machine",
      origin: 1,
      format: timesTick,
      caption: best.length > BEST_GAINS && `These are the first ${BEST_GAINS} of ${count(best.length)} benchmarks.`,
    },
    best.slice(0, BEST_GAINS).map(row => ({
      group: row.benchmark,
      name: row.machine,
      link: row.run.link,
      value: row.simulated_speedup,
      text: `${format(row.simulated_speedup)} ${row.change.split(" ")[0]}${row.change.includes(" ") ? " …" : ""}`,
    })),
  );
}

function gainSection(report) {
  const table = report.tables.whatif,
    rows = table.rows.filter(row => row.simulated_speedup && row.predicted_speedup);
  if (!table.rows.length)
    return (
      report.runs.some(run => run.analysed && run.trace?.replayable !== false) &&
      section(
        "gains",
        "Gains",
        "The view of an out-of-order run lists the changes that replay predicts would help. " +
          'With "confirm": 2, the campaign also simulates the best two and compares them here.',
      )
    );
  return section(
    "gains",
    "Gains",
    "Replay predicts what a change would gain from the trace alone; the campaign then simulates that change.",
    rows.length > 0 && html("div", {class: "pair"}, gainChart(rows), bestGains(rows)),
    dataTable(table, ["benchmark", "machine", ...GAIN_COLUMNS]),
  );
}

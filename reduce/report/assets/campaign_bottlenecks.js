// Each run's slots and critical path, as stacked bars.

function topdownShares(run) {
  return new Map(run.tables.tma.rows.filter(row => row.level === 1).map(row => [row.node, row.share]));
}

function bottleneckBars(report, runs) {
  const rowsOf = sharesOf =>
    runs
      .map(run => ({group: run.benchmark, name: run.machine, link: run.link, parts: sharesOf(run)}))
      .filter(row => row.parts.size);
  const slots = rowsOf(topdownShares),
    causes = rowsOf(causeShares);
  return [
    slots.length > 0 &&
      stackedBars({title: "Top-down analysis", axis: "share of dispatch slots", colours: TOPDOWN_COLOURS}, slots),
    causes.length > 0
      ? causeBars(report, causes)
      : note('Causes need a trace: set "trace": true in the campaign\'s defaults.'),
  ];
}

function bottleneckSection(report) {
  const runs = report.runs.filter(run => run.good),
    diagnosis = report.tables.diagnosis;
  return (
    runs.length > 0 &&
    section(
      "bottlenecks",
      "Bottlenecks",
      "Top-down analysis says where the dispatch slots went. " +
        "The critical path says what the cycles were spent waiting for.",
      pager(runs, BARS_A_PAGE, runText, page => bottleneckBars(report, page)).element,
      notesOf(report.tables.tma),
      diagnosis.rows.length > 0 && [
        html("h3", {}, "From symptom to cause"),
        dataTable(diagnosis, [
          "benchmark",
          "machine",
          "tma_top",
          "tma_share",
          "symptom",
          "binding",
          "cause",
          "share",
          "function",
          "pc",
        ]),
      ],
    )
  );
}

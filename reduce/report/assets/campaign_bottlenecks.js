// Each run's slots and critical path, as stacked bars.

function topdownShares(run) {
  return new Map(run.tables.tma.rows.filter(row => row.level === 1).map(row => [row.node, row.share]));
}

function bottleneckBars(report, runs, caption) {
  const rowsOf = sharesOf =>
    runs
      .map(run => ({run, group: run.benchmark, name: run.machine, link: run.link, parts: sharesOf(run)}))
      .filter(row => row.parts.size);
  const slots = rowsOf(topdownShares),
    causes = rowsOf(causeShares);
  return [
    slots.length > 0 &&
      stackedBars(
        {title: "Top-down analysis", axis: "share of dispatch slots", colours: TOPDOWN_COLOURS, caption},
        slots,
      ),
    causes.length > 0
      ? causeBars(report, causes, caption)
      : note('Causes need a trace: set "trace": true in the campaign\'s defaults.'),
  ];
}

// In each core's own words. Where nothing waits, there is no symptom.
function diagnosisRows(runs) {
  return runs.flatMap(run =>
    run.tables.diagnosis.rows.map(row => ({
      ...row,
      benchmark: run.benchmark,
      machine: run.machine,
      ...(row.stall_cycles === 0 && {symptom: null, binding: null}),
    })),
  );
}

function bottleneckSection(report) {
  const runs = report.runs.filter(run => run.good),
    diagnosis = {...report.tables.diagnosis, rows: diagnosisRows(runs)};
  return (
    runs.length > 0 &&
    section(
      "bottlenecks",
      "Bottlenecks",
      "Top-down analysis says where the dispatch slots went. " +
        "The critical path says what the cycles were spent waiting for.",
      pager(runs, BARS_A_PAGE, runText, (page, part) => bottleneckBars(report, page, part)).element,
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
        runs.some(run => run.regions > 0 && run.analysed) &&
          note("Of a run with regions, the symptom and its binding hop are one region's, and the rest the whole's."),
      ],
    )
  );
}

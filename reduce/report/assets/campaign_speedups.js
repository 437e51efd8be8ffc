// Speedups over the baseline.

function speedupBar(row) {
  const mean = row.benchmarks != null;
  return {
    group: mean ? `${row.benchmark} (${row.benchmarks})` : row.benchmark,
    name: row.machine,
    link: row.run?.link,
    value: row.speedup,
    colour: row.speedup >= 1 ? BLUE : ORANGE,
    text: row.speedup == null ? "none" : `${times(row.speedup)}${row.basis === "time" ? " in time" : ""}`,
  };
}

function speedupSection(report) {
  const table = report.tables.speedup,
    others = table.rows.filter(row => row.machine !== report.baseline);
  const means = others.filter(row => row.benchmark === "geomean"),
    meansTell = report.benchmarks.length > 1 && means.some(row => row.speedup != null);
  const rows = [...(meansTell ? means : []), ...others.filter(row => row.run)];
  const frame = {
    title: `Speedup over ${report.baseline}`,
    axis: "speedup",
    origin: 1,
    format: times,
    width: WIDE,
    entries: [
      {name: "faster", colour: BLUE},
      {name: "slower", colour: ORANGE},
    ],
  };
  return (
    rows.length > 0 &&
    section(
      "speedups",
      "Speedups",
      "The baseline's cycles over each machine's, unless a bar says that it compares time.",
      pager(rows, BARS_A_PAGE, runText, page => valueBars(frame, page.map(speedupBar))).element,
      notesOf(table),
    )
  );
}

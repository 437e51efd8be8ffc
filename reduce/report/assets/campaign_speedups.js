// Speedups over the baseline.

// A mean says how many of the benchmarks it covers.
function speedupName(row) {
  return row.benchmarks == null ? row.benchmark : `${row.benchmark} (${row.benchmarks})`;
}

function speedupBar(row, format) {
  return {
    group: speedupName(row),
    name: row.machine,
    link: row.run?.link,
    value: row.speedup,
    colour: row.speedup > 1 ? BLUE : row.speedup < 1 ? ORANGE : GREY,
    text: row.speedup == null ? "none" : `${format(row.speedup)}${row.basis === "time" ? " in time" : ""}`,
  };
}

function speedupBars(frame, rows) {
  const format = timesAmong(rows.map(row => row.speedup));
  return valueBars(
    frame,
    rows.map(row => speedupBar(row, format)),
  );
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
    format: timesTick,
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
      pager(rows, BARS_A_PAGE, runText, (page, caption) => speedupBars({...frame, caption}, page)).element,
      notesOf(table),
    )
  );
}

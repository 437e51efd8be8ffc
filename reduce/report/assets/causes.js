// The critical path by cause, which both views draw.

function causeShares(run) {
  return new Map(
    [...groupBy(run.tables.causes.rows, row => row.cause)].map(([cause, rows]) => [cause, sum(rows, row => row.share)]),
  );
}

// Each row has its `run`.
function causeBars(report, rows, caption) {
  const runs = rows.map(row => row.run),
    tips = causeMeanings(report, runs);
  const colours = new Map([...CAUSE_COLOURS.keys(), ...Object.keys(tips)].map(cause => [cause, causeColour(cause)]));
  return stackedBars({title: "Critical path by cause", axis: "share of cycles", colours, tips, caption}, rows);
}

// The critical path by cause, which both views draw.

function causeShares(run) {
  return new Map(
    [...groupBy(run.tables.causes.rows, row => row.cause)].map(([cause, rows]) => [cause, sum(rows, row => row.share)]),
  );
}

function causeBars(report, rows) {
  const colours = new Map(
    [...CAUSE_COLOURS.keys(), ...Object.keys(report.causes)].map(cause => [cause, causeColour(cause)]),
  );
  return stackedBars({title: "Critical path by cause", axis: "share of cycles", colours, tips: report.causes}, rows);
}

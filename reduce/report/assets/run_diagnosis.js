// The diagnosis in words, and the changes worth trying.

// The text has a heading in its first ten columns, and wraps beneath it. A number or a caution starts a new item.
function diagnosisEntries(text) {
  const entries = [];
  for (const row of text.split("\n").filter(Boolean)) {
    const [, heading, rest] = row.match(/^(?=.{9} \S)(\w*) {2,}(.*)$/s) ?? [null, null, row];
    const continues = heading === "" && entries.length > 0 && !/^(\d+\.|Caution:) /.test(rest);
    if (continues) entries.at(-1).text += ` ${rest}`;
    else entries.push({heading: heading ?? "", text: rest});
  }
  return entries;
}

function withCode(text) {
  return text.split("`").map((part, i) => (i % 2 ? html("code", {}, part) : part));
}

function diagnosisList(run) {
  if (!run.diagnosis)
    return note("The stored diagnosis is missing or damaged. Running the campaign again makes it anew.");
  const entries = diagnosisEntries(ownDiagnosis(run)).filter(({text}) => !run.basis || !text.includes(run.basis));
  return html(
    "dl",
    {},
    entries.map(({heading, text}) => [
      html("dt", {}, heading),
      html("dd", {class: heading === "What" && "key"}, withCode(text)),
    ]),
  );
}

function diagnosisSection(report, run, detail) {
  const parts = run.tables.causes ? causeShares(run) : new Map(),
    confirmed = run.tables.whatif;
  return section(
    "diagnosis",
    "Diagnosis",
    null,
    run.diagnosis && run.tables.findings?.rows.length > 0
      ? folded("The whole diagnosis, as text", () => diagnosisList(run))
      : diagnosisList(run),
    parts.size > 0 && causeBars(report, [{run, name: run.regions > 0 ? "weighted whole" : "window", parts}]),
    confirmed?.rows.length > 0 && [
      html("h3", {}, "Changes confirmed by simulation"),
      dataTable(confirmed, GAIN_COLUMNS),
    ],
    detail && foldedTable("The changes that replay suggests", detail.suggestions),
  );
}

// Which mechanisms slow which runs, and what removing each would gain.

const MECHANISM_RUNS_A_PAGE = 15;

// A column for each mechanism that a run of this page has. A cell is that of the run's best finding of it.
function mechanismGrid(report, runs) {
  const findingOf = (run, mechanism) => run.tables.findings.rows.find(row => row.mechanism === mechanism);
  const mechanisms = report.tables.mechanisms.rows
    .map(row => row.mechanism)
    .filter(mechanism => runs.some(run => findingOf(run, mechanism)));
  const cell = (run, row) => {
    if (!row) return html("td");
    const colour = lighten(BLUE, 0.92 * (1 - Math.min(Math.max(row.gain, 0), 1))),
      title = [row.function, sourceLine(row), row.object].filter(Boolean).join(", ");
    const style = `background:${colour};color:${inkOn(colour)}`;
    return html("td", {}, html("a", {href: run.link, title, style}, percent(row.gain, 0)));
  };
  const rowOf = run =>
    html(
      "tr",
      {},
      html("th", {}, html("a", {href: run.link}, breakable(runName(run)))),
      mechanisms.map(mechanism => cell(run, findingOf(run, mechanism))),
    );
  const headings = mechanisms.map(mechanism => html("th", {title: report.mechanisms[mechanism]}, mechanism));
  return htmlTable("gains", [html("td"), headings], runs.map(rowOf));
}

function mechanismSection(report) {
  const {mechanisms, findings} = report.tables,
    analysed = report.runs.filter(run => run.good && run.analysed);
  if (!analysed.length) return null;
  const found = analysed.filter(run => run.tables.findings.rows.length > 0),
    without = analysed.filter(run => !run.lacks_findings).length - found.length;
  const textOf = run => [runText(run), ...run.tables.findings.rows.map(row => row.mechanism)].join(" ");
  return section(
    "mechanisms",
    "Mechanisms",
    "Why the runs are slow. A figure is the share of a run's cycles that removing that cause would save. " +
      "Click one to open the run.",
    found.length > 0 && [
      pager(found, MECHANISM_RUNS_A_PAGE, textOf, page => mechanismGrid(report, page)).element,
      html("h3", {}, "Across the campaign, with the run that would gain most"),
      dataTable(mechanisms),
    ],
    without > 0 && html("p", {}, `${counted(without, "traced run")} ${without === 1 ? "has" : "have"} no finding.`),
    notesOf(findings),
  );
}

// One run's view.

function runFigures(run) {
  const speedup = run.tables.speedup?.rows[0];
  return [
    ["status", run.status],
    ["cycles", formatCell(run.cycles)],
    ["instructions", formatCell(run.retired_instructions)],
    ["IPC", run.ipc?.toFixed(3)],
    [
      `over ${speedup?.baseline}, in ${speedup?.basis}`,
      speedup?.speedup != null && speedup.baseline !== run.machine && times(speedup.speedup),
    ],
  ].filter(([, text]) => text);
}

function failureSection(run) {
  return section(
    "failure",
    `This run did not pass: ${run.status}`,
    run.reason,
    run.replay && ["To repeat it alone:", html("pre", {}, run.replay)],
  );
}

function missingDetailSection(report, run) {
  const directory = report.isCampaign ? `RESULTS/runs/${run.benchmark}/${run.machine}` : report.name;
  if (!run.analysed)
    return section(
      "detail",
      "Detail",
      'The diagnosis, hot code and causal chain need a trace: set "trace": true in the campaign.',
    );
  return section(
    "detail",
    "Detail",
    `This file does not hold the run's timelines and code: ${
      "detail" in run
        ? "they are missing or damaged, or this browser cannot unpack them"
        : "they were left out to keep it small"
    }. 'microflow report' makes them from its directory:`,
    html("pre", {}, directory),
  );
}

// In a campaign's directory, these are the benchmark and the machine.
function lastFolders(path) {
  return path.split("/").filter(Boolean).slice(-2).join("/");
}

async function runView(report, run) {
  const detail = run.detail && (await unpackDetail(report, run).catch(() => null));
  const fromRegion = run.region && note(`This is region ${run.region}, which stands for the most cycles.`);
  const ofWindow = part => {
    if (part && fromRegion) part.querySelector(".lead").after(fromRegion.cloneNode(true));
    return part;
  };
  return {
    above: report.isCampaign ? html("a", {href: "#"}, `← ${report.name}`) : "Microflow run",
    title: report.isCampaign ? `${run.benchmark} on ${run.machine}` : lastFolders(report.name),
    figures: runFigures(run),
    sections: [
      !run.good && failureSection(run),
      run.diagnosis && diagnosisSection(report, run, detail),
      run.tables.tma.rows.length + run.tables.tma.notes.length > 0 && topdownSection(run),
      ...(detail
        ? [timeSection(detail), codeSection(report, detail), chainSection(detail), speculationSection(detail)].map(
            ofWindow,
          )
        : [run.good && missingDetailSection(report, run)]),
      run.analysed &&
        section(
          "symptoms",
          "Symptoms and causes",
          "The instructions that wait most are often not the ones that cause the waiting.",
          html("h3", {}, "Who waits"),
          dataTable(run.tables.symptoms),
          html("h3", {}, "Who is on the critical path"),
          dataTable(run.tables.causes),
          note("A row without an address sums a cause over all other instructions."),
        ),
    ],
  };
}

// Why the run is slow, and the changes to the machine that would help.

const OPEN_FINDINGS = 3,
  HEAP_PREFIX = "heap:",
  FIX_BASES = {
    simulation: "measured by simulation",
    replay: "predicted by replay",
    estimate: "estimated from the finding",
    untested: "only a simulation can tell the gain",
  };

function capitalized(text) {
  return text[0].toUpperCase() + text.slice(1);
}

function gainCard(gain, word, title, ...content) {
  return html(
    "article",
    {class: "finding"},
    html("div", {}, html("b", {}, gain == null ? "?" : percent(gain, 0)), html("small", {}, word)),
    html("div", {}, html("h3", {}, title), content),
  );
}

function labelled(name, ...content) {
  return html("p", {"data-part": name}, html("b", {}, `${name}. `), content);
}

function placeInWords(row) {
  const code = text => html("code", {}, text);
  const object = row.object?.startsWith(HEAP_PREFIX)
    ? ["the memory that ", code(row.object.slice(HEAP_PREFIX.length)), " allocates"]
    : code(row.object);
  return [
    row.function != null ? ["In ", code(row.function)] : row.pc ? ["At ", code(row.pc)] : "In many places",
    row.file != null && html("span", {title: row.file}, ` (${sourceLine(row)})`),
    row.module != null && !row.function?.includes(row.module) && [" of ", code(row.module)],
    row.via != null && [", inside ", code(row.via)],
    row.object != null && [", on ", object],
    ".",
  ];
}

function findingCard(report, row, detail) {
  const {bound, phrase} = report.gain_bases[row.basis] ?? {bound: "about", phrase: `by ${row.basis}`};
  const text = detail?.source?.rows.find(one => one.file === row.file && one.line === row.line)?.text;
  return gainCard(
    row.gain,
    "to gain",
    `${row.rank}. ${capitalized(report.mechanisms[row.mechanism] ?? "another mechanism")} (${row.mechanism})`,
    labelled("Where", placeInWords(row)),
    text && html("pre", {}, text.trim()),
    labelled("Why", withCode(row.evidence ?? "")),
    labelled("Remedy", withCode(row.remedy ?? "")),
    labelled("Gain", `Removing this cause would save ${bound} ${percent(row.gain, 0)} of the cycles, ${phrase}.`),
  );
}

// The diagnosis says what the run lacks, and what bears on its figures.
function findingCaveats(run) {
  let heading = "";
  return diagnosisEntries(run.diagnosis ? ownDiagnosis(run) : "")
    .filter(entry => ["Caution", "Lacks"].includes((heading = entry.heading || heading)))
    .map(entry => note(withCode(entry.text)));
}

function noFindings(run) {
  if (/nothing stands out/i.test(run.diagnosis ?? ""))
    return html("p", {}, html("b", {}, "Nothing stands out."), " No one cause costs much of this run.");
  return html("p", {}, "No known mechanism explains much of this run. The diagnosis below has its largest causes.");
}

function findingsSection(report, run, detail) {
  const table = run.tables.findings;
  if (run.lacks_findings || !table)
    return section(
      "findings",
      "Findings",
      run.lacks_findings
        ? "An earlier release analysed this run, and stored no findings, fixes, calls, source lines or data. " +
            "This command makes findings and fixes from its MFIR:"
        : "The stored findings are missing or damaged. This command makes them from MFIR:",
      html("pre", {}, `microflow diagnose ${shellWord(runDirectory(report, run))}`),
    );
  if (!table.rows.length) return section("findings", "Findings", null, noFindings(run));
  const cards = rows => rows.map(row => findingCard(report, row, detail)),
    rest = table.rows.slice(OPEN_FINDINGS);
  return section(
    "findings",
    "Findings",
    `Why the program is slow, by the share of its cycles that removing each cause would save.${
      run.regions > 0 ? " Gains are the whole run's, and evidence is from the region where a cause costs most." : ""
    }`,
    cards(table.rows.slice(0, OPEN_FINDINGS)),
    rest.length > 0 && folded(counted(rest.length, "more finding"), () => cards(rest)),
    findingCaveats(run),
  );
}

function fixCard(row, cautions) {
  return gainCard(
    row.gain,
    row.basis === "simulation" ? "measured" : row.gain == null ? "untested" : "predicted",
    `${row.rank}. ${capitalized(row.meaning ?? row.change)}`,
    html(
      "p",
      {},
      html("code", {}, row.change),
      `: ${row.gain == null ? "" : `${percent(row.gain)} fewer cycles, `}${FIX_BASES[row.basis] ?? row.basis}.`,
      row.finding != null && ` It is for finding ${row.finding} (${row.mechanism}).`,
    ),
    row.caution && note(`Caution: ${cautions[row.caution] ?? row.caution}. Confirm it by simulation.`),
  );
}

function fixesSection(report, run) {
  const table = run.tables.fixes;
  if (!table || run.lacks_findings) return null;
  if (run.trace?.replayable === false)
    return section("fixes", "Fixes", "No change to the machine is proposed, because this run cannot be replayed.");
  const cards = rows => rows.map(row => fixCard(row, table.cautions)),
    rest = table.rows.slice(OPEN_FINDINGS);
  const command = `microflow diagnose ${shellWord(runDirectory(report, run))}${
    run.number ? ` --region ${run.number}` : ""
  } --confirm`;
  return section(
    "fixes",
    "Fixes",
    table.rows.length > 0
      ? "Changes to the machine that could be built, by the share of cycles that each saves."
      : "None of the usual changes to the machine is known to gain 1%.",
    cards(table.rows.slice(0, OPEN_FINDINGS)),
    rest.length > 0 && folded(`${count(rest.length)} more`, () => cards(rest)),
    table.notes.map(text => note(sentence(text))),
    table.rows.some(row => row.basis !== "simulation") &&
      html("p", {class: "lead"}, "To measure the gains: ", html("code", {}, command)),
  );
}

// A run that is estimated from weighted regions: the list of them, and the view of one.

const REGION_COLUMNS = [
  {name: "region", type: "integer", meaning: "its number, as in --region"},
  {name: "interval", type: "integer", meaning: "its place in the program, in lengths of a region"},
  {name: "weight", type: "share", meaning: "the share of the program's instructions that it stands for"},
  {name: "cpi", type: "real", meaning: "its cycles an instruction"},
  {name: "share_of_cycles", type: "share", meaning: "the share of the whole run's cycles that it stands for"},
  {name: "cause", type: "text", meaning: "the largest cause on its critical path"},
  {name: "cause_share", type: "share", meaning: "that cause's share of its cycles"},
];

function largestShare(shares) {
  return [...shares].reduce((largest, other) => (other[1] > largest[1] ? other : largest), [null, 0]);
}

// The first release stored one region's diagnosis as the run's, and said so in its first line. The tables of slots and
// causes were the whole's, and so they can give the whole's verdict.
function diagnoseWhole(report, run) {
  const [row] = run.tables.diagnosis?.rows ?? [];
  if (!row || !run.diagnosis?.startsWith("This is region")) return;
  const [cause, share] = largestShare(causeShares(run)),
    [top, topShare] = largestShare(topdownShares(run));
  const {pc, function: name} = run.tables.causes.rows.find(one => one.cause === cause) ?? {};
  run.tables.diagnosis.rows = [
    {...row, tma_top: top, tma_share: topShare, verdict: null, cause, share, pc, function: name},
  ];
  run.diagnosis =
    `What      ${percent(share, 0)} of the whole run goes to ${causeMeanings(report, [run])[cause]} (${cause}).\n` +
    (pc ? `Where     Its worst instruction is ${pc}${name ? ` in ${name}` : ""}.\n` : "") +
    "Evidence  Each region has its own diagnosis: open it from the list below.\n";
}

function regionsSection(report, run) {
  const rows = run.region_list.map(region => ({
    region: region.number,
    link: regionLink(report, run, region.number),
    interval: region.interval,
    weight: region.weight,
    cpi: region.cycles / region.retired_instructions || null,
    share_of_cycles: region.share,
    cause: region.cause,
    cause_share: region.cause_share,
  }));
  return section(
    "regions",
    "Regions",
    "The whole run is estimated from these, each by its weight. Click a number to open that region alone.",
    dataTable({name: "regions", columns: REGION_COLUMNS, rows, total: rows.length}),
  );
}

// A section of the whole run's view that can only be drawn for one region says which.
function ofOneRegion(report, run, region, part) {
  const {tag, text} = regionCaution(region);
  part
    .querySelector("h2")
    .after(
      html("a", {class: "aside", href: regionLink(report, run, region.number)}, `Open region ${region.number}`),
      caution(tag, text),
    );
  return part;
}

async function regionView(report, whole, region) {
  const tables = region.tables && (await unpackTables(report, region.tables));
  const run = {
    ...region,
    good: true,
    analysed: whole.analysed,
    wrong_path_inferred: whole.wrong_path_inferred,
    lacks_findings: whole.lacks_findings,
    trace: region.trace ?? whole.trace,
    directory: runDirectory(report, whole),
  };
  run.tables = ownTables(run, tables || {});
  const name = report.isCampaign ? runName(whole) : reportTitle(report);
  return {
    ...(await runView(report, run)),
    above: html("a", {href: whole.link ?? "#"}, `← ${name}, the weighted whole`),
    title: `${name}, region ${region.number}`,
  };
}

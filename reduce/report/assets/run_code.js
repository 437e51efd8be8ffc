// The hottest instructions among their neighbours, function by function.

const OPEN_FUNCTIONS = 3,
  METER_PIXELS = 130,
  LEAST_SHOWN_SHARE = 0.0005, // what rounds to 0.1%
  LONGEST_INSTRUCTION_BYTES = 4n;
const LISTING_COLUMNS = [
  ["address", 9],
  ["source", 15],
  ["instruction", 25],
  ["retired", 9, "number"],
  ["mispredicted", 11, "number"],
  ["critical path", 19],
  ["largest cause", 12],
];

function listingRow(report, row, before, hottest) {
  const jumps = before && BigInt(row.pc) - BigInt(before.pc) > LONGEST_INSTRUCTION_BYTES;
  const meter = html("span", {
    class: "meter",
    style: `width:${(METER_PIXELS * row.share) / hottest}px;background:${causeColour(row.cause)}`,
  });
  const warm = row.share >= LEAST_SHOWN_SHARE,
    missed = row.mispredicts / row.instances;
  return html(
    "tr",
    {class: `${jumps ? "jump" : ""} ${row.share < hottest / 10 ? "cold" : ""}`},
    html(
      "td",
      {class: row.loop_pc ? "address loop" : "address", title: row.loop_pc && `in the loop at ${row.loop_pc}`},
      row.pc,
    ),
    html("td", {title: row.file}, (jumps || !before || sourceLine(before) !== sourceLine(row)) && sourceLine(row)),
    html("td", {}, html("code", {}, row.disassembly)),
    html("td", {class: "number"}, count(row.instances)),
    html("td", {class: "number"}, missed > 0 && (missed < LEAST_SHOWN_SHARE ? "<0.1%" : percent(missed))),
    html("td", {title: counted(row.cycles, "cycle")}, warm && [meter, percent(row.share)]),
    html("td", {title: report.causes[row.cause]}, warm && row.cause),
  );
}

function listing(report, rows, hottest) {
  return htmlTable(
    "listing",
    LISTING_COLUMNS.map(([name, width, kind]) => html("th", {class: kind, style: `width:${width}%`}, name)),
    rows.map((row, i) => listingRow(report, row, rows[i - 1], hottest)),
  );
}

function codeSection(report, detail) {
  const table = detail.hot_code,
    hottest = Math.max(...table.rows.map(row => row.share));
  const functions = [...groupBy(table.rows, row => row.function)]
    .map(([name, rows]) => ({name: name ?? "Code without a symbol", rows, share: sum(rows, row => row.share)}))
    .sort((a, b) => b.share - a.share);
  const listings = some =>
    some.map(({name, rows, share}) => [
      html("h3", {}, `${name}: these instructions are ${percent(share)} of the window`),
      listing(report, rows, hottest),
    ]);
  const rest = functions.slice(OPEN_FUNCTIONS);
  return section(
    "code",
    "Hot code",
    "The instructions that hold most of the critical path, among their neighbours. " +
      "A bar in the margin marks a loop, and a dashed line marks code left out.",
    listings(functions.slice(0, OPEN_FUNCTIONS)),
    rest.length > 0 && folded(counted(rest.length, "more function"), () => listings(rest)),
    !functions.length && note("No instruction with a known address is on the critical path."),
    notesOf(table),
  );
}

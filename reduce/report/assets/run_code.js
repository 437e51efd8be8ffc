// The hottest instructions among their neighbours, function by function.

const OPEN_FUNCTIONS = 3,
  LEAST_SHOWN_SHARE = 0.0005, // what rounds to 0.1%
  USUAL_INSTRUCTION_BYTES = 4n; // where the trace does not tell lengths
// A column is left out unless some row `has` something for it. The share comes early, where a narrow window shows it.
const LISTING_COLUMNS = [
  {name: "address", width: 9, has: () => true, cell: addressCell},
  {name: "source", width: 15, has: row => row.file != null, cell: sourceCell},
  {name: "instruction", width: 25, has: row => row.disassembly, cell: instructionCell},
  {name: "critical path", width: 19, has: () => true, cell: shareCell},
  {name: "largest cause", width: 12, has: () => true, cell: causeCell},
  {name: "retired", width: 9, kind: "number", has: () => true, cell: retiredCell},
  {name: "micro-ops", width: 9, kind: "number", has: row => row.micro_ops > row.instances, cell: microOpsCell},
  {name: "mispredicted", width: 11, kind: "number", has: row => row.mispredicts > 0, cell: mispredictedCell},
];

function addressCell({pc, loop_pc: loop}) {
  return html("td", {class: loop ? "address loop" : "address", title: loop && `in the loop at ${loop}`}, pc);
}

// A long file name may be shortened, but never the line.
function sourceCell(row, {before}) {
  const repeats = before && sourceLine(before) === sourceLine(row);
  const [, file, place] = (!repeats && sourceLine(row).match(/^(.*)(:[^:]*)$/s)) || [];
  return html("td", {title: row.file}, file != null && [html("span", {class: "file"}, file), place]);
}

function instructionCell(row) {
  return html("td", {class: "instruction"}, html("code", {}, row.disassembly));
}

function shareCell(row, {hottest}) {
  const style = `width:calc(var(--meter) * ${row.share / hottest || 0});background:${causeColour(row.cause)}`;
  return html(
    "td",
    {title: counted(row.cycles, "cycle")},
    row.share >= LEAST_SHOWN_SHARE && [html("span", {class: "meter", style}), percent(row.share)],
  );
}

function causeCell(row, {meanings}) {
  return html("td", {title: meanings[row.cause]}, row.share >= LEAST_SHOWN_SHARE && row.cause);
}

function retiredCell(row) {
  return html("td", {class: "number"}, count(row.instances));
}

function microOpsCell(row) {
  const each = row.instances > 0 && +(row.micro_ops / row.instances).toFixed(1);
  return html("td", {class: "number", title: "each time that it retires"}, each > 1 && count(each));
}

function mispredictedCell(row) {
  const missed = row.mispredicts / row.instances;
  return html("td", {class: "number"}, missed > 0 && (missed < LEAST_SHOWN_SHARE ? "<0.1%" : percent(missed)));
}

function listingRow(row, before, shared) {
  const jumps = before && BigInt(row.pc) > BigInt(before.next_pc ?? BigInt(before.pc) + USUAL_INSTRUCTION_BYTES);
  return html(
    "tr",
    {class: `${jumps ? "jump" : ""} ${row.share < shared.hottest / 10 ? "cold" : ""}`},
    shared.columns.map(column => column.cell(row, {...shared, before: !jumps && before})),
  );
}

// `shared` is what the listings of all functions have in common: {columns, hottest, meanings}.
function listing(rows, shared) {
  return htmlTable(
    "listing",
    shared.columns.map(({name, width, kind}) => html("th", {class: kind, style: `width:${width}%`}, name)),
    rows.map((row, i) => listingRow(row, rows[i - 1], shared)),
  );
}

function codeSection(meanings, detail) {
  const table = detail.hot_code,
    columns = LISTING_COLUMNS.filter(column => table.rows.some(column.has)),
    hottest = Math.max(...table.rows.map(row => row.share));
  const functions = [...groupBy(table.rows, row => placedName(row.function ?? "Code without a symbol", row.module))]
    .map(([name, rows]) => ({name, rows, share: sum(rows, row => row.share)}))
    .sort((a, b) => b.share - a.share);
  const listings = some =>
    some.map(({name, rows, share}) => [
      html("h3", {}, `${name}: these instructions are ${percent(share)} of the window`),
      listing(rows, {columns, hottest, meanings}),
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

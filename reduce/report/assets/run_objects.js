// The program's data: what each object costs, why it misses, and how much of each fetched cache line is used.

const MISS_CLASS_COLOURS = new Map([
  ["cold", SKY],
  ["cold_start", GREY],
  ["capacity", BLUE],
  ["conflict", VERMILION],
]);
const OBJECT_COLUMNS = ["object", "share", "line_use", "bytes", "loads", "stores", "l1d_misses", "llc_misses"];

function missClassBars(table) {
  const classes = [...MISS_CLASS_COLOURS.keys()],
    missesOf = row => sum(classes, name => row[name] ?? 0);
  const rows = table.rows
    .filter(row => missesOf(row) > 0 && missesOf(row) >= sum(table.rows, missesOf) / 100)
    .map(row => ({
      name: `${row.object} (${count(missesOf(row))})`,
      parts: new Map(classes.map(name => [name, row[name] / missesOf(row)])),
    }));
  const tips = Object.fromEntries(table.columns.map(({name, meaning}) => [name, meaning])),
    axis = "share of the object's misses";
  return rows.length > 0 && stackedBars({title: "Misses by class", axis, colours: MISS_CLASS_COLOURS, tips}, rows);
}

function objectsSection(run, {objects}) {
  if (!objects) return null;
  const nameOf = row => (row.file ? `${row.object} (${sourceLine(row)})` : row.object);
  const rows = objects.rows.map(row => ({...row, object: nameOf(row)})),
    table = {...objects, rows, notes: objects.notes.filter(text => !run.basis || !text.endsWith(run.basis))};
  const cached = rows.some(row => row.l1d_misses != null),
    others = ["object", "l2_misses", "prefetches", "wrong_path_misses"];
  return section(
    "objects",
    "Data",
    rows.length > 0
      ? `The globals, stacks and heap blocks that cost most. "share" is of the critical path${
          cached ? ', and "line_use" is how much of each cache line that was fetched was then used' : ""
        }.`
      : "No access to data is known.",
    rows.length > 0 && [dataTable(table, [...OBJECT_COLUMNS, ...MISS_CLASS_COLOURS.keys()]), missClassBars(table)],
    cached && foldedTable("Prefetches and the wrong path", table, others),
    notesOf(table),
  );
}

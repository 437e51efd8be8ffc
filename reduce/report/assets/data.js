// The data that report.c put in the page. A table here is {name, columns, rows, notes, total}, with a row an object.

// After these come a summary table's optional columns: swept settings, counters and rates.
const LAST_USUAL_COLUMNS = {
  runs: "reason",
  tma: "share",
  symptoms: "class",
  causes: "share",
  diagnosis: "share",
  speedup: "benchmarks",
  whatif: "error",
  findings: "remedy",
  fixes: "meaning",
};

function usualColumns({name, columns}) {
  return columns.slice(0, columns.findIndex(column => column.name === LAST_USUAL_COLUMNS[name]) + 1 || undefined);
}

// A table here shows a null as an empty cell.
function asShown(meaning) {
  return meaning?.replace(/\b(a )?null\b/g, (_, article) => (article ? "an empty" : "empty"));
}

function decodeTable(name, encoded, meanings) {
  const columns = encoded.columns.map(([key, type]) => ({name: key, type, meaning: asShown(meanings[name]?.[key])}));
  const rows = encoded.rows.map(cells => {
    const row = {};
    columns.forEach(
      ({name, type}, i) => (row[name] = type === "text" && cells[i] != null ? encoded.words[cells[i]] : cells[i]),
    );
    return row;
  });
  return {name, columns, rows, notes: encoded.notes, total: encoded.total, cautions: encoded.cautions};
}

function decodeTables(encoded, meanings) {
  return Object.fromEntries(Object.entries(encoded).map(([name, table]) => [name, decodeTable(name, table, meanings)]));
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function sum(items, valueOf) {
  return items.reduce((total, item) => total + valueOf(item), 0);
}

// The least and the greatest, without the limit that spreading puts on their number.
function extent(values) {
  return values.reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], [Infinity, -Infinity]);
}

// Names cannot hold a slash, so this identifies a run, and is also its address in the page.
function runKey({benchmark, machine}) {
  return `${encodeURIComponent(benchmark)}/${encodeURIComponent(machine)}`;
}

function runName(run) {
  return `${run.benchmark} on ${run.machine}`;
}

// Of a run in a campaign's directory, the last two folders are the benchmark and the machine.
function reportTitle(report) {
  return report.isCampaign ? report.name : report.name.split("/").filter(Boolean).slice(-2).join("/");
}

// What a filter searches for a run, or for one of its rows.
function runText(row) {
  return `${row.benchmark} ${row.machine}`;
}

// Gives each run its row of `runs` and its own part of the other tables, and each of those rows its run.
function joinRuns(report) {
  report.runs.forEach((run, i) => {
    for (const {name} of usualColumns(report.tables.runs)) run[name] = report.tables.runs.rows[i][name];
    Object.assign(run, {link: `#${runKey(run)}`, tables: {}});
  });
  report.benchmarks = [...new Set(report.runs.map(run => run.benchmark))];
  report.byKey = new Map(report.runs.map(run => [runKey(run), run]));
  for (const row of report.tables.mechanisms.rows) row.run = report.byKey.get(runKey(row));
  for (const table of Object.values(report.tables).filter(({columns}) => columns[0].name === "benchmark")) {
    const columns = usualColumns(table).slice(2);
    for (const run of report.runs) {
      const prefix = `${runName(run)}: `;
      const notes = table.notes.filter(text => text.startsWith(prefix)).map(text => text.slice(prefix.length));
      run.tables[table.name] = {name: table.name, columns, rows: [], notes, cautions: table.cautions};
    }
    let run;
    for (const row of table.rows) {
      if (run?.benchmark !== row.benchmark || run.machine !== row.machine) run = report.byKey.get(runKey(row));
      row.run = run;
      run?.tables[table.name].rows.push(row);
    }
  }
}

// Null if the tables are packed, and cannot be unpacked.
async function loadReport() {
  const report = JSON.parse(document.getElementById("data").textContent);
  const packed = typeof report.tables === "string";
  report.tables = packed ? await unpackTables(report, report.tables) : decodeTables(report.tables, report.meanings);
  if (!report.tables) return null;
  dropRepeatedNotes(report);
  report.isCampaign = "machines" in report;
  if (report.isCampaign) joinRuns(report);
  else report.runs[0].tables = report.tables;
  for (const run of report.runs) {
    run.tables = ownTables(run, run.tables);
    if (run.regions > 0) diagnoseWhole(report, run);
  }
  return report;
}

// Null if they are damaged, or the browser cannot inflate them.
async function unpackTables(report, packed) {
  try {
    const bytes = Uint8Array.from(atob(packed), character => character.charCodeAt(0));
    const reader = new DecompressionStream("deflate"),
      writer = reader.writable.getWriter();
    const [text] = await Promise.all([new Response(reader.readable).text(), writer.write(bytes), writer.close()]);
    return decodeTables(JSON.parse(text), report.meanings);
  } catch {
    return null;
  }
}

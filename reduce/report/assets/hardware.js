// An in-order core has no caches, issue queue or ROB, but its tables use the names that all cores share. Its view has
// the names of what the core has instead, and leaves out what is zero because the core lacks it.

const IN_ORDER_WORDS = new Map([
  ["l1d", "data-memory"],
  ["icache", "instruction-memory"],
  ["iq", "operands"],
  ["iq-wait", "issue-wait"],
  ["iq_wait", "issue_wait"],
  ["rob", "commit"],
  ["rob-head", "oldest"],
  ["rob-drain", "commit-wait"],
  ["rob_drain", "commit_wait"],
  ["btb", "jump"],
]);
// The other columns of text hold the user's names.
const VOCABULARY_COLUMNS = ["node", "cause", "resource", "class", "kind", "symptom", "binding"];

function inOrderWord(word) {
  return IN_ORDER_WORDS.get(word) ?? word;
}

// Code in backquotes, file names and the words of `kept` stay as they are.
function inOrderText(text, kept = new Set()) {
  return text.replace(/`[^`]*`|[\w-]+(?:[.:]+[\w-]+)*/g, word => (kept.has(word) ? word : inOrderWord(word)));
}

function inOrderRow(row, columns) {
  const cellOf = name =>
    VOCABULARY_COLUMNS.includes(name) && typeof row[name] === "string" ? inOrderText(row[name]) : row[name];
  return {run: row.run, ...Object.fromEntries(columns.map(({name}) => [inOrderWord(name), cellOf(name)]))};
}

function inOrderTable(table) {
  const rows = table.rows.filter(row => !(row.level > 1 && row.slots === 0));
  const isUsed = ({name}) => !IN_ORDER_WORDS.has(name) || rows.some(row => row[name]);
  return {
    ...table,
    columns: table.columns.filter(isUsed).map(column => ({
      ...column,
      name: inOrderWord(column.name),
      meaning: column.meaning && inOrderText(column.meaning),
    })),
    rows: rows.map(row => inOrderRow(row, table.columns)),
    total: table.total - (table.rows.length - rows.length),
  };
}

// Tables as the run's core would name their contents.
function ownTables(run, tables) {
  if (!run.trace?.in_order) return tables;
  return Object.fromEntries(Object.entries(tables).map(([name, table]) => [name, inOrderTable(table)]));
}

function ownDiagnosis(run) {
  if (!run.trace?.in_order) return run.diagnosis;
  const rows = Object.values(run.tables).flatMap(table => table.rows);
  return inOrderText(run.diagnosis, new Set(rows.map(row => row.function)));
}

// What each cause means for these runs, by the name that they give it.
function causeMeanings(report, runs) {
  const inOrder = Object.entries(report.in_order_causes).map(([cause, meaning]) => [inOrderWord(cause), meaning]);
  return {...Object.fromEntries(inOrder), ...(runs.every(run => run.trace?.in_order) ? {} : report.causes)};
}

// Figures and names as people read them.

const GROUPED = new Intl.NumberFormat("en-US");
const LABEL_DIGITS = 4, // ratios that agree in so many may share a label
  MOST_DIGITS = 9;

function count(value) {
  return GROUPED.format(value);
}

function counted(value, noun) {
  return `${count(value)} ${noun}${value === 1 ? "" : /(ch|s)$/.test(noun) ? "es" : "s"}`;
}

function percent(share, digits = 1) {
  return `${(100 * share).toFixed(digits)}%`;
}

// A ratio reads as 1 only if it is 1.
function ratioText(ratio, digits) {
  while (ratio !== 1 && +ratio.toFixed(digits) === 1 && digits < MOST_DIGITS) digits++;
  return ratio.toFixed(digits);
}

function times(ratio, digits = 2) {
  return `${ratioText(ratio, digits)}×`;
}

// Formats the ratios of one chart, with enough digits to tell them apart.
function timesAmong(ratios) {
  const kinds = digits => new Set(ratios.filter(ratio => ratio != null).map(ratio => ratio.toFixed(digits))).size;
  let digits = 2;
  while (kinds(digits) < kinds(LABEL_DIGITS)) digits++;
  return ratio => times(ratio, digits);
}

// For axes, which give the decimals that their ticks need.
function timesTick(ratio, decimals = 0) {
  return `${ratio.toFixed(Math.max(decimals, 2))}×`;
}

function percentTick(share, decimals = 0) {
  return percent(share, Math.max(decimals - 2, 0));
}

// Four digits at most, as in 8,192, 16.38K or 2.5M.
function brief(value) {
  const rounded = +value.toPrecision(4),
    size = Math.abs(rounded);
  if (size < 1e4) return count(rounded);
  const [unit, letter] = size >= 1e9 ? [1e9, "G"] : size >= 1e6 ? [1e6, "M"] : [1e3, "K"];
  return `${+(rounded / unit).toPrecision(4)}${letter}`;
}

function formatCell(value, type, name) {
  if (value == null) return "";
  if (typeof value === "string") return value;
  if (name?.endsWith("speedup")) return ratioText(value, 3);
  return type === "share" ? percent(value) : type === "real" ? value.toFixed(3) : count(value);
}

// A note may start with a name, which must keep its case.
function sentence(text) {
  return /^(the|this|there|machines|against) /.test(text) ? `${text[0].toUpperCase()}${text.slice(1)}.` : `${text}.`;
}

// A function's name, with the executable or library that has it, unless the name says so itself.
function placedName(name, module) {
  return module == null || name.includes(module) ? name : `${name} in ${module}`;
}

function sourceLine(row) {
  return row.file == null ? "" : `${row.file.split("/").pop()}:${row.line ?? "?"}`;
}

function shellWord(text) {
  return /^[\w./+=-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

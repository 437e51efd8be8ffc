// Text in a chart that must not be shortened, such as a sweep's names, which may differ in any of their settings.

const LINE_PITCH = 14;

// Breaks after a space or before a plus sign, or else before a value, and anywhere only in what is still too wide.
function wrapText(text, room, bold) {
  const fits = part => textWidth(part.trimEnd(), bold) <= room;
  const divide = where => part => (fits(part) ? [part] : part.split(where));
  const words = xmlText(text).split(/(?<= )|(?=\+)/),
    lines = [""];
  for (const piece of words.flatMap(divide(/(?==)/)).flatMap(divide(/(?:)/u))) {
    if (lines.at(-1) && !fits(lines.at(-1) + piece)) lines.push("");
    lines[lines.length - 1] += piece;
  }
  return lines;
}

// The first line is centred on `y`, as a label is.
function paragraph(x, y, lines, style) {
  const text = label(x, y, lines[0], style);
  text.append(...lines.slice(1).map(part => svg("tspan", {x, dy: LINE_PITCH}, part)));
  return text;
}

// Saves a chart as an SVG file that can be read without the page: it names its run or campaign, and has its cautions.

const SUBJECT_BYTES = 90,
  TITLE_BYTES = 80,
  MARGIN = 8,
  REVOKE_AFTER_MS = 60000;

function slug(text, bytes) {
  const whole = text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-");
  return whole.slice(0, new TextEncoder().encodeInto(whole, new Uint8Array(bytes)).read).replace(/^-|-$/g, "");
}

function chartFileName(subject, title, cautions) {
  const parts = [slug(subject, SUBJECT_BYTES), slug(title, TITLE_BYTES), ...new Set(cautions.map(one => one.tag))];
  return `${parts.filter(Boolean).join("_")}.svg`;
}

// A copy without links, and with the paragraphs beneath it.
function withFootnotes(picture, paragraphs) {
  const copy = picture.cloneNode(true),
    {width} = picture.viewBox.baseVal;
  let height = picture.viewBox.baseVal.height + 6;
  for (const link of copy.querySelectorAll("a")) link.replaceWith(...link.childNodes);
  for (const text of paragraphs) {
    const lines = wrapText(text, width);
    copy.append(paragraph(0, height + LINE_PITCH / 2, lines, {colour: SOFT}));
    height += lines.length * LINE_PITCH + 3;
  }
  const box = {x: -MARGIN, y: -MARGIN, width: width + 2 * MARGIN, height: height + 2 * MARGIN};
  fill(copy.querySelector("rect"), box, []);
  return fill(copy, {width: box.width, height: box.height, viewBox: Object.values(box).join(" ")}, []);
}

function saveChart(picture, title, caption) {
  const subject = document.querySelector("h1").textContent,
    cautions = cautionsAround(picture);
  const paragraphs = [`${document.body.dataset.kind}: ${subject}`, caption, ...cautions.map(one => one.text)];
  const text = new XMLSerializer().serializeToString(withFootnotes(picture, paragraphs.filter(Boolean)));
  const url = URL.createObjectURL(new Blob([text], {type: "image/svg+xml"}));
  html("a", {href: url, download: chartFileName(subject, title, cautions)}).click();
  setTimeout(() => URL.revokeObjectURL(url), REVOKE_AFTER_MS);
}

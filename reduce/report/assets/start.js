// Shows the view of the page's address, and frames it. A view is {kind, above, title, figures, cautions, sections}.

// Views are kept as they were left, with their filters, sorts, pages and folds: the first one, and the latest others.
const KEPT_VIEWS = 50;

function frame(report, view) {
  const sections = view.sections.filter(Boolean),
    partial = report.isCampaign && partialBanner(report);
  const jump = part => html("button", {click: () => part.scrollIntoView()}, part.querySelector("h2").textContent);
  return [
    partial && html("p", {class: "banner", role: "alert", "data-caution": "partial"}, partial),
    html(
      "header",
      {},
      html("div", {}, html("small", {}, view.above), html("h1", {}, view.title)),
      view.figures.map(([name, text]) =>
        html("div", {"data-figure": name}, html("small", {}, name), html("b", {}, text)),
      ),
    ),
    html("nav", {}, sections.map(jump)),
    html(
      "main",
      {},
      view.cautions?.map(({tag, text}) => caution(tag, text)),
      sections,
    ),
    html("footer", {}, `Microflow ${report.version}`),
  ].filter(Boolean);
}

async function start() {
  const report = await loadReport(),
    kept = new Map();
  if (!report) return document.body.replaceChildren(note("This report is damaged, or this browser cannot unpack it."));
  let shown = null;

  async function show() {
    const address = location.hash;
    const view = kept.get(address) ?? (await viewAt(report, address));
    if (address !== location.hash) return;
    if (shown) Object.assign(shown, {scrolled: scrollY, focused: document.activeElement});
    shown = view;
    kept.delete(address);
    kept.set(address, view);
    if (kept.size > KEPT_VIEWS) kept.delete([...kept.keys()].find(Boolean));
    document.title = `${view.title} · Microflow`;
    document.body.replaceChildren(...(view.elements ??= frame(report, view)));
    Object.assign(document.body.dataset, {view: address, kind: view.kind ?? ""});
    view.focused?.focus({preventScroll: true});
    scrollTo(0, view.scrolled ?? 0);
  }

  // With nothing to compare, the reader wants the run. Its link to "#" leads to the campaign.
  if (report.isCampaign && report.runs.length === 1 && !location.href.includes("#"))
    history.replaceState(null, "", report.runs[0].link);
  history.scrollRestoration = "manual";
  addEventListener("hashchange", show);
  show();
}

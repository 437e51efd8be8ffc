// Chooses the view from the page's address, and frames it. A view is {above, title, figures, sections}.

function frame(report, view) {
  const sections = view.sections.filter(Boolean),
    partial = report.isCampaign && partialBanner(report);
  const jump = part => html("button", {click: () => part.scrollIntoView()}, part.querySelector("h2").textContent);
  return [
    partial && html("p", {class: "banner", role: "alert"}, partial),
    html(
      "header",
      {},
      html("div", {}, html("small", {}, view.above), html("h1", {}, view.title)),
      view.figures.map(([name, text]) =>
        html("div", {"data-figure": name}, html("small", {}, name), html("b", {}, text)),
      ),
    ),
    html("nav", {}, sections.map(jump)),
    html("main", {}, sections),
    html("footer", {}, `Microflow ${report.version}`),
  ].filter(Boolean);
}

function start() {
  const report = loadReport(),
    scrolled = new Map();
  let shown = null;

  async function show() {
    const address = location.hash;
    const run = report.isCampaign ? runAt(report, address) : report.runs[0];
    const view = run ? await runView(report, run) : campaignView(report);
    if (address !== location.hash) return;
    document.title = `${view.title} · Microflow`;
    document.body.replaceChildren(...frame(report, view));
    document.body.dataset.view = shown = address;
    scrollTo(0, scrolled.get(address) ?? 0);
  }

  history.scrollRestoration = "manual";
  addEventListener("hashchange", () => {
    scrolled.set(shown, scrollY);
    show();
  });
  show();
}

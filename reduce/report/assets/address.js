// The page's addresses. In a campaign, #BENCHMARK/MACHINE is a run, and #BENCHMARK/MACHINE/region/N one of its regions.
// In a run's own page, that region is #region/N.

function regionLink(report, run, number) {
  return `${report.isCampaign ? `${run.link}/` : "#"}region/${number}`;
}

// Whether or not its characters are escaped.
function addressParts(address) {
  try {
    return address.slice(1).split("/").map(decodeURIComponent);
  } catch {
    return address.slice(1).split("/"); // a name with a percent sign, as it was typed
  }
}

function absentView(report, what, name) {
  const home = html("a", {href: "#"}, `← ${reportTitle(report)}`);
  return {
    above: home,
    title: `No such ${what}`,
    figures: [],
    sections: [section("absent", "Not in this report", `There is no such ${what} in this report: ${name}`)],
  };
}

function viewAt(report, address) {
  if (!address) return report.isCampaign ? campaignView(report) : runView(report, report.runs[0]);
  const parts = addressParts(address),
    name = parts.join("/");
  const [benchmark, machine] = report.isCampaign ? parts.splice(0, 2) : [];
  const run = report.isCampaign ? machine && report.byKey.get(runKey({benchmark, machine})) : report.runs[0];
  if (run && !parts.length) return runView(report, run);
  if (!run || parts[0] !== "region") return absentView(report, "run", name);
  const region = parts.length === 2 && run.region_list?.find(one => String(one.number) === parts[1]);
  return region ? regionView(report, run, region) : absentView(report, "region", name);
}

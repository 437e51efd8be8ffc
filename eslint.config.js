// The report's scripts are joined into one page, so each sees the top-level names of all the others.
const fs = require("node:fs");
const path = require("node:path");
const js = require("@eslint/js");
const {Linter} = require("eslint");
const globals = require("globals");

const ASSETS = "reduce/report/assets";

// The top-level names that a script defines.
function namesOf(file) {
  const linter = new Linter();
  linter.verify(fs.readFileSync(path.join(__dirname, file), "utf8"), {});
  const scope = linter.getSourceCode()?.scopeManager.globalScope.childScopes[0];
  return {file, defined: scope?.variables ?? []};
}

function pageScript(script, _, scripts) {
  const others = scripts.filter(other => other !== script);
  const access = variable => (variable.defs[0].parent?.kind === "let" ? "writable" : "readonly");
  const shared = others.flatMap(other => other.defined.map(variable => [variable.name, access(variable)]));
  return {
    files: [script.file],
    languageOptions: {
      sourceType: "script",
      parserOptions: {ecmaFeatures: {impliedStrict: true}},
      globals: {...globals.browser, ...Object.fromEntries(shared)},
    },
    rules: {"no-unused-vars": ["error", {vars: "local"}]},
  };
}

module.exports = [
  js.configs.recommended,
  {ignores: [`${ASSETS}/**`], languageOptions: {globals: globals.node}},
  ...fs
    .readdirSync(path.join(__dirname, ASSETS))
    .filter(name => name.endsWith(".js"))
    .map(name => namesOf(`${ASSETS}/${name}`))
    .map(pageScript),
];

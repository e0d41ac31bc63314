// Prints a hash of each file's syntax tree by the TypeScript compiler, or `error`.
// Usage: node layout_trees.js COMPILER_FOLDER < paths
const crypto = require("crypto");
const fs = require("fs");
const ts = require(process.argv[2]);

// The compiler's parser is lenient, and leaves these errors of syntax to its checker. Codes below 2000 are the rest.
const LATE_SYNTAX_ERRORS = [2364, 2462, 5076, 17006, 17007, 18007];

// Brackets are left out, since the tree's shape holds what they do. Where it does not, a mark is added.
function describe(node) {
  if (ts.isParenthesizedExpression(node)) return describe(node.expression);
  if (ts.isJsxText(node)) return jsxText(node.text);
  const parts = [ts.SyntaxKind[node.kind], node.flags & (ts.NodeFlags.OptionalChain | ts.NodeFlags.BlockScoped)];
  parts.push(node.operator, node.token, node.isTypeOnly, node.isExportEquals);
  if (!ts.isSourceFile(node)) parts.push(JSON.stringify(node.rawText ?? node.text));
  if (ts.isExpressionStatement(node)) parts.push(ts.isStringLiteral(node.expression) ? "directive" : "");
  ts.forEachChild(node, (child) => void parts.push(describe(child)), (list) => void parts.push(`[${list.map(describe).join("")}]`));
  return `(${parts.join(" ")})`;
}

// What the compiler emits for text between tags.
const texts = new Map();
function jsxText(text) {
  if (!texts.has(text)) {
    const options = { fileName: "a.tsx", compilerOptions: { jsx: ts.JsxEmit.React } };
    texts.set(text, ts.transpileModule(`<a>${text}</a>`, options).outputText.replace('React.createElement("a", null', "").trim());
  }
  return texts.get(text) === ");" ? "" : texts.get(text);
}

const paths = fs.readFileSync(0, "utf8").split("\n").filter(Boolean);
const options = {
  noLib: true, noResolve: true, types: [], allowJs: true, checkJs: true, experimentalDecorators: true,
  jsx: ts.JsxEmit.Preserve, target: ts.ScriptTarget.ESNext, module: ts.ModuleKind.ESNext, moduleDetection: ts.ModuleDetectionKind.Force,
};
for (let start = 0; start < paths.length; start += 500) {
  const batch = paths.slice(start, start + 500);
  const program = ts.createProgram(batch, options);
  for (const path of batch) {
    const file = program.getSourceFile(path);
    if (program.getSyntacticDiagnostics(file).length) {
      console.log("error");
      continue;
    }
    // A piece of a file may have such errors of its own, so they count as a part of the tree.
    const codes = program.getSemanticDiagnostics(file).map((each) => each.code);
    const late = codes.filter((code) => code < 2000 || LATE_SYNTAX_ERRORS.includes(code));
    console.log(crypto.createHash("sha1").update(describe(file) + late).digest("hex"));
  }
}

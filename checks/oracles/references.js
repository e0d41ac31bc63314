// Every definition, use and implementation that the TypeScript checker sees in the current folder.
// Usage: node references.js PATH_OF_TYPESCRIPT. Nothing is installed or built: a workspace package stands for its `src`.
const path = require("path");
const ts = require(process.argv[2]);

const root = process.cwd();
const find = (extensions, name) => ts.sys.readDirectory(root, extensions, ["**/node_modules", "**/dist"], [name]);
const sources = new Map();
for (const manifest of find([".json"], "**/package.json")) {
  sources.set(ts.readConfigFile(manifest, ts.sys.readFile).config?.name, path.join(path.dirname(manifest), "src"));
}

const base = {
  strict: true, allowJs: true, jsx: ts.JsxEmit.Preserve, target: ts.ScriptTarget.ESNext, types: [], esModuleInterop: true,
  module: ts.ModuleKind.ESNext, moduleResolution: ts.ModuleResolutionKind.Bundler, allowImportingTsExtensions: true,
};
const configs = new Map();
function optionsFor(file) {
  const config = ts.findConfigFile(path.dirname(file), ts.sys.fileExists);
  if (!config || !config.startsWith(root)) return base;
  if (!configs.has(config)) {
    const host = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic() {} };
    const { paths, baseUrl, pathsBasePath } = ts.getParsedCommandLineOfConfigFile(config, {}, host)?.options ?? {};
    configs.set(config, { ...base, paths, baseUrl, pathsBasePath });
  }
  return configs.get(config);
}

const host = ts.createCompilerHost(base, true);
host.resolveModuleNameLiterals = (literals, file) =>
  literals.map(({ text }) => {
    const found = ts.resolveModuleName(text, file, optionsFor(file), host);
    const name = text.split("/").slice(0, text.startsWith("@") ? 2 : 1).join("/");
    if (found.resolvedModule || !sources.has(name)) return found;
    return ts.resolveModuleName(sources.get(name) + text.slice(name.length), file, base, host);
  });
const program = ts.createProgram(find([".ts", ".tsx", ".mts", ".js", ".jsx", ".mjs", ".cjs"], "**/*"), base, host);
const checker = program.getTypeChecker();

const lines = [];
const idOf = (symbol) => `${symbol.declarations[0].getSourceFile().fileName}:${symbol.declarations[0].pos}:${symbol.name}`;
function row(role, name, symbol) {
  const file = name.getSourceFile();
  if (!symbol.declarations?.length || !file.fileName.startsWith(root)) return;
  const line = file.getLineAndCharacterOfPosition(name.getStart()).line + 1;
  lines.push([role, path.relative(root, file.fileName), line, name.text, idOf(symbol)].join("\t"));
}

// What a symbol stands for: the thing that an import brings in, or each declared member behind a union or an instance.
function originals(symbol) {
  if (!symbol) return [];
  return checker.getRootSymbols(symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
}

function membersOf(type, name) {
  const known = type && checker.getNonNullableType(type);
  return (known?.isUnion() ? known.types : [known]).flatMap((each) => originals(each?.getProperty(name)));
}

const isFunction = (node) => node && (ts.isArrowFunction(node) || ts.isFunctionExpression(node));
const isOuter = (node) => !ts.findAncestor(node.parent, ts.isFunctionLike);
function roleOf(node) {
  if (ts.isFunctionDeclaration(node) || ts.isMethodDeclaration(node) || ts.isMethodSignature(node)) return "code";
  if (ts.isClassDeclaration(node) || ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node)) return "code";
  if (ts.isVariableDeclaration(node) || ts.isPropertyDeclaration(node) || ts.isPropertySignature(node)) {
    return isFunction(node.initializer) || (node.type && ts.isFunctionTypeNode(node.type)) ? "code" : "data";
  }
  return ts.isEnumDeclaration(node) ? "code" : ts.isAccessor(node) ? "data" : undefined;
}

function noteBases(name, type, seen) {
  for (const clause of type.heritageClauses ?? []) {
    for (const baseType of clause.types.map((each) => checker.getTypeAtLocation(each))) {
      membersOf(baseType, name.text).forEach((member) => row("implementation", name, member));
      for (const declared of baseType.symbol?.declarations ?? []) {
        if (!seen.includes(declared)) noteBases(name, declared, [...seen, declared]);
      }
    }
  }
}

function visit(node) {
  ts.forEachChild(node, visit);
  // `pool["close"]` and `Pool["close"]`
  if (ts.isStringLiteral(node) && (ts.isElementAccessExpression(node.parent) || ts.isIndexedAccessTypeNode(node.parent.parent))) {
    originals(checker.getSymbolAtLocation(node)).forEach((each) => row("use", node, each));
  }
  if (!ts.isIdentifier(node) && !ts.isPrivateIdentifier(node)) return;
  const outer = node.parent;
  const symbol = checker.getSymbolAtLocation(node);
  if (outer.name === node && (ts.isObjectLiteralExpression(outer.parent) || ts.isJsxAttribute(outer))) {
    const role = ts.isMethodDeclaration(outer) || isFunction(outer.initializer) ? "implementation" : "use";
    membersOf(checker.getContextualType(outer.parent), node.text).forEach((member) => row(role, node, member));
    originals(checker.getShorthandAssignmentValueSymbol(outer)).forEach((each) => row("use", node, each));
  } else if (outer.name === node && roleOf(outer)) {
    if (symbol && isOuter(outer)) row(roleOf(outer), node, symbol);
    if (ts.isClassLike(outer.parent) || ts.isInterfaceDeclaration(outer.parent)) noteBases(node, outer.parent, []);
  } else if (ts.isBindingElement(outer) && outer.name === node && !outer.propertyName && ts.isObjectBindingPattern(outer.parent)) {
    membersOf(checker.getTypeAtLocation(outer.parent), node.text).forEach((member) => row("use", node, member));
  } else {
    originals(symbol).forEach((each) => row("use", node, each));
  }
}

program.getSourceFiles().filter((file) => file.fileName.startsWith(root)).forEach(visit);
console.log(lines.join("\n"));

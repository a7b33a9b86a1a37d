import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import ts from "typescript";

export interface Snippet {
  page: string;
  /** The line of the page on which the code starts. */
  line: number;
  code: string;
}

// A reader's project has `strict`, and none of this one's further checks.
const { config } = ts.readConfigFile("tsconfig.json", ts.sys.readFile);
const options = {
  ...ts.parseJsonConfigFileContent(config, ts.sys, resolve(".")).options,
  strict: true,
  noUncheckedIndexedAccess: false,
  verbatimModuleSyntax: false,
};

/** Compiles each snippet as a module of its own, and gives the errors as `page:line: message`. */
export function compile(snippets: Snippet[]): string[] {
  const host = ts.createCompilerHost(options);
  const { getSourceFile } = host;
  const parsed = new Map<string, ts.SourceFile>();
  host.getSourceFile = (file, ...rest) => parsed.get(file) ?? parsed.set(file, getSourceFile(file, ...rest)).get(file);

  const entryOf = packageExports(host);
  const files = snippets.map((_, i) => join(import.meta.dirname, `snippet-${i}.ts`));
  const { readFile } = host;
  host.readFile = (file) => {
    const snippet = snippets[files.indexOf(file)];
    // Imports go last, so that the lines keep their numbers.
    return snippet ? `${snippet.code}\nexport {};\n${missingImports(snippet, entryOf)}` : readFile(file);
  };
  const given = join(import.meta.dirname, "given.ts");
  const program = ts.createProgram([given, ...files], options, host);
  return [given, ...files].flatMap((file) => {
    const { page, line } = snippets[files.indexOf(file)] ?? { page: file, line: 1 };
    const source = program.getSourceFile(file);
    return [...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)].map((error) => {
      const at = line + source.getLineAndCharacterOfPosition(error.start).line;
      return `${page}:${at}: ${ts.flattenDiagnosticMessageText(error.messageText, "\n")}`;
    });
  });
}

/** The entry point that exports each public name. */
function packageExports(host: ts.CompilerHost): Map<string, string> {
  const entries = readdirSync("src/entries").map((file) => ({
    path: resolve("src/entries", file),
    name: `everyline/${file}`.replace(/(\/index)?\.ts$/, ""),
  }));
  const program = ts.createProgram(
    entries.map(({ path }) => path),
    options,
    host,
  );
  const checker = program.getTypeChecker();
  const exportsOf = (path: string) =>
    checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(path)));
  return new Map(entries.flatMap(({ path, name }) => exportsOf(path).map((symbol) => [symbol.name, name])));
}

/** A page may leave out its imports from the package. The README may not, since people paste it whole. */
function missingImports({ page, code }: Snippet, entryOf: Map<string, string>): string {
  if (page === "README.md") return "";
  const missing = new Set(code.match(/\w+/g).filter((word) => entryOf.has(word)));
  const declarations = [
    ts.isImportSpecifier,
    ts.isVariableDeclaration,
    ts.isInterfaceDeclaration,
    ts.isTypeAliasDeclaration,
    ts.isFunctionDeclaration,
  ];
  const dropDeclared = (node) => {
    if (declarations.some((is) => is(node))) missing.delete(node.name?.text);
    ts.forEachChild(node, dropDeclared);
  };
  dropDeclared(ts.createSourceFile(page, code, ts.ScriptTarget.Latest));
  return [...missing].map((name) => `import { ${name} } from "${entryOf.get(name)}";`).join("\n");
}

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import addFormats from "ajv-formats";
import { npmPackage } from "../support/install.ts";
import type { Asked, Reply } from "./stand-ins/site.ts";

/** GitHub's published description of its REST API. */
export function githubDescription() {
  const folder = join(npmPackage("@octokit/openapi@23.0.2"), "node_modules/@octokit/openapi/generated");
  const description = JSON.parse(readFileSync(join(folder, "api.github.com.json"), "utf8"));
  const ajv = addFormats(new Ajv({ strict: false, allErrors: true, logger: false }));
  const follow = (node) =>
    node?.$ref
      ? follow(
          node.$ref
            .split("/")
            .slice(1)
            .reduce((at, key) => at[key], description),
        )
      : node;
  const jsonOf = (node) => follow(node)?.content?.["application/json"];

  /** With references followed, and with any property refused that the description does not name. */
  function closed(node, partial: boolean) {
    const { properties, items, oneOf, anyOf, required, nullable, example: _, ...rest } = follow(node);
    if (rest.allOf) {
      // Closed one by one, each part would refuse the others' properties.
      const all = Object.assign({}, ...rest.allOf.map((part) => follow(part).properties));
      return closed({ type: "object", properties: all }, partial);
    }
    const inner = (part) => closed(part, partial);
    const schema = {
      ...rest,
      ...(!partial && { required }),
      ...(items && { items: inner(items) }),
      ...(properties && {
        properties: Object.fromEntries(Object.entries(properties).map(([key, part]) => [key, inner(part)])),
        additionalProperties: false,
      }),
      // Where there are properties, the alternatives only say which are required.
      anyOf: (oneOf ?? anyOf)?.map((part) => (properties ? part : inner(part))),
    };
    return nullable ? { anyOf: [schema, { type: "null" }] } : schema;
  }

  const validators = new Map();
  function faults(what: string, schema, value: unknown, partial = false): string[] {
    if (!validators.has(schema)) validators.set(schema, ajv.compile(closed(schema, partial)));
    const validate = validators.get(schema);
    return validate(value) ? [] : [`${what}: ${ajv.errorsText(validate.errors)}`];
  }

  const routes = Object.keys(description.paths).map((template) => ({
    template,
    pattern: new RegExp(
      `^/api/v3${template.replace("/git/ref/{ref}", "/git/ref/.+").replace(/\{[\w-]+\}/g, "[^/]+")}$`,
    ),
  }));
  function operationOf(method: string, path: string) {
    const { template = "" } = routes.find(({ pattern }) => pattern.test(path)) ?? {};
    return description.paths[template]?.[method.toLowerCase()];
  }

  /** Only what a schema requires, and null wherever it may be. */
  function barest(node) {
    const { type, nullable, required = [], properties, items, enum: choices, format } = follow(node);
    if (nullable) return null;
    if (choices) return choices[0];
    if (type === "array") return [barest(items)];
    if (type === "object") return Object.fromEntries(required.map((key) => [key, barest(properties[key])]));
    return { string: format ?? "text", boolean: true }[type] ?? 1;
  }

  return {
    operationOf,
    /** Where a request or its reply departs from the description. A reply may leave out fields. */
    check({ method, path, query, json, reply }: Asked & { reply: Reply }): string[] {
      const operation = operationOf(method, path);
      if (!operation || operation.deprecated) return [`${method} ${path} is not a current operation`];
      const { operationId: id, parameters = [], requestBody, responses } = operation;
      const response = responses[reply[0]];
      const replySchema = jsonOf(response)?.schema;
      return [
        ...[...query].flatMap(([name, text]) => {
          const { schema } = parameters.map(follow).find((known) => known.in === "query" && known.name === name) ?? {};
          if (!schema) return `${id} has no parameter ${name}`;
          return faults(`${id} ${name}`, schema, schema.type === "integer" ? Number(text) : text);
        }),
        ...(method === "GET" ? [] : faults(`${id} request`, jsonOf(requestBody).schema, json)),
        ...(response ? [] : [`${id} never answers ${reply[0]}`]),
        ...(replySchema ? faults(`${id} reply`, replySchema, reply[1], true) : []),
      ];
    },
    /** A successful reply that comes from the description alone. */
    reply(method: string, path: string, kind: "example" | "barest") {
      const { responses } = operationOf(method, path);
      const { schema, examples } = jsonOf(responses[200] ?? responses[201]);
      return kind === "example" ? follow(Object.values(examples)[0]).value : barest(schema);
    },
  };
}

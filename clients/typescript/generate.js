// Writes src/schema.ts from the server's OpenAPI schema: this repository's, or KEEPWELL_SCHEMA's.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";

import openapiTS, { astToString } from "openapi-typescript";

const schema = process.env.KEEPWELL_SCHEMA
  ? new URL(process.env.KEEPWELL_SCHEMA)
  : execFileSync("uv", ["run", "keepwell", "spectacular"], {
      cwd: "../..",
      encoding: "utf8",
      maxBuffer: Infinity,
    });
const types = await openapiTS(schema, {
  defaultNonNullable: false, // A field with a default may be left out of a request.
  emptyObjectsUnknown: true,
});
writeFileSync("src/schema.ts", astToString(types));

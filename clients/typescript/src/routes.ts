/** What each route takes and gives, read from the generated schema. */
import type { paths } from "./schema.js";

export type Method = "get" | "post" | "put" | "patch" | "delete";

/** The routes under /api/v1/ that take this method. */
export type Route<M extends Method> = {
  [P in keyof paths]: P extends `/api/v1/${infer R}`
    ? paths[P][M] extends { responses: unknown }
      ? R
      : never
    : never;
}[keyof paths];

type Operation<M extends Method, R extends string> = paths[`/api/v1/${R}` & keyof paths][M];
type Json<T> = T extends { content: { "application/json": infer J } } ? J : undefined;

export type Body<M extends Method, R extends string> =
  Operation<M, R> extends { requestBody?: infer B } ? NonNullable<Json<B>> : never;

export type Query<M extends Method, R extends string> =
  Operation<M, R> extends { parameters: { query?: infer Q } } ? NonNullable<Q> : never;

export type Answer<M extends Method, R extends string, Status = 200 | 201 | 202 | 204> =
  Operation<M, R> extends { responses: infer All } ? Json<All[keyof All & Status]> : never;

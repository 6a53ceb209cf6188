/** A request's parameters, which LibreTranslate takes alike from JSON, a form or the query. */
import { createHash, timingSafeEqual } from "node:crypto";
import type { FastifyRequest } from "fastify";
import { Refusal, type ServerLimits } from "./limits.js";

export interface Upload {
  name: string;
  content: Buffer;
}

const digest = (text: string) => createHash("sha256").update(text).digest();

export class Parameters {
  private constructor(
    private readonly values: Record<string, unknown>,
    readonly upload?: Upload,
  ) {}

  /** Reads them, and refuses a request without the key if there is one. */
  static async of(request: FastifyRequest, apiKey?: string): Promise<Parameters> {
    const fields = new Map<string, unknown>();
    let upload: Upload | undefined;
    if (request.isMultipart()) {
      for await (const part of request.parts()) {
        if (part.type === "file") upload = { name: part.filename, content: await part.toBuffer() };
        else if (part.valueTruncated) throw new Refusal(413, "Invalid request: a field is too large");
        else
          fields.set(
            part.fieldname,
            fields.has(part.fieldname) ? [fields.get(part.fieldname), part.value].flat() : part.value,
          );
      }
    }
    const body = typeof request.body === "object" ? request.body : {};
    const parameters = new Parameters({ ...(request.query as object), ...body, ...Object.fromEntries(fields) }, upload);
    if (apiKey !== undefined) {
      const given = parameters.optional("api_key");
      if (given === undefined) throw new Refusal(400, "Please contact the server operator to get an API key");
      if (!timingSafeEqual(digest(given), digest(apiKey))) throw new Refusal(403, "Invalid API key");
    }
    return parameters;
  }

  optional(name: string): string | undefined {
    const value = this.values[name] ?? "";
    if (typeof value === "string" || typeof value === "number" || typeof value === "boolean")
      return String(value) || undefined;
    throw new Refusal(400, `Invalid request: ${name} must be a single value`);
  }

  required(name: string): string {
    const value = this.optional(name);
    if (value === undefined) throw new Refusal(400, `Invalid request: missing ${name} parameter`);
    return value;
  }

  /** `q`, which is one text or a list of them. */
  texts(limits: ServerLimits): { texts: string[]; isList: boolean; size: number } {
    const isList = Array.isArray(this.values.q);
    const texts = isList ? (this.values.q as unknown[]) : [this.required("q")];
    if (!texts.every((text) => typeof text === "string")) throw new Refusal(400, "Invalid request: q must be text");
    if (texts.length > limits.texts) {
      throw new Refusal(400, `Invalid request: request (${texts.length}) exceeds batch limit (${limits.texts})`);
    }
    const size = texts.reduce((sum, text) => sum + text.length, 0);
    if (size > limits.characters) {
      throw new Refusal(400, `Invalid request: request (${size}) exceeds text limit (${limits.characters})`);
    }
    return { texts, isList, size };
  }
}

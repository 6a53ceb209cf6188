/** What every response carries, which sites may ask, and how failures are answered. Nothing here logs a text. */
import { isIP } from "node:net";
import type { FastifyError, FastifyInstance } from "fastify";
import { type Context, warn } from "../system/context.js";
import { UserError } from "../system/errors.js";
import { Refusal } from "./limits.js";

const headers = {
  "content-security-policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
  "cache-control": "no-store",
};

export const isLoopback = (host: string): boolean => /^(localhost|127(\.\d+){3}|::1)$/.test(host);

function parseOrigin(origin: string): URL {
  if (/^https?:\/\//.test(origin) && URL.canParse(origin)) return new URL(origin);
  throw new UserError(`"${origin}" is not a site's address.`, { remedy: "Write it as in https://example.org." });
}

export function addGuards(app: FastifyInstance, host: string, origins: readonly string[], context: Context): void {
  const anyOrigin = origins.includes("*");
  const allowed = origins.filter((origin) => origin !== "*").map(parseOrigin);
  // Any site can point a name of its own at this computer, and would then count as the server's own origin.
  const answersTo = (name: string) =>
    anyOrigin ||
    !isLoopback(host) ||
    name === "localhost" ||
    isIP(name.replace(/^\[|\]$/g, "")) !== 0 ||
    allowed.some(({ hostname }) => hostname === name);

  app.addHook("onRequest", (request, reply, done) => {
    reply.headers(headers);
    if (!answersTo(request.hostname.toLowerCase())) {
      return done(new Refusal(403, "The server does not answer to this name. Start it with --allow-origin."));
    }
    const { origin } = request.headers;
    if (origin !== undefined && (anyOrigin || allowed.some((site) => site.origin === origin))) {
      reply.headers({
        "access-control-allow-origin": origin,
        "access-control-allow-headers": "content-type",
        vary: "origin",
      });
    }
    done();
  });
  app.options("*", (_request, reply) => reply.code(204).send());

  app.setNotFoundHandler((_request, reply) => reply.code(404).send({ error: "Not Found" }));
  app.setErrorHandler((error: FastifyError | UserError, request, reply) => {
    if (error instanceof UserError) {
      return reply
        .code(400)
        .send({ error: `${error.line ? `Line ${error.line}: ` : ""}${error.problem} ${error.remedy}` });
    }
    const status = error.statusCode ?? 500;
    if (status === 429) reply.header("retry-after", 1);
    if (status < 500) return reply.code(status).send({ error: error.message });
    // A message may quote the text, so only the place in the code is reported.
    const place = /^\s+at .*$/m.exec(error.stack ?? "")?.[0].trim() ?? "";
    if (error.name !== "AbortError") warn(context, `${request.routeOptions.url} failed: ${error.name} ${place}`);
    return reply.code(500).send({ error: "Cannot translate text" });
  });
}

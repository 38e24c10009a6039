// A real OpenID Connect provider on loopback. Whatever name is typed becomes the e-mail address.
// Its argument is the folder that holds node_modules. The address to go back to comes on stdin.
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const path = createRequire(`${process.argv[2]}/`).resolve("oidc-provider");
const { default: Provider } = await import(pathToFileURL(path));
const server = createServer();
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
const issuer = `http://localhost:${server.address().port}`; // another site than arena's 127.0.0.1
console.log(issuer);

for await (const back of createInterface({ input: process.stdin })) {
  const provider = new Provider(issuer, {
    clients: [{ client_id: "arena", client_secret: "SECRET", redirect_uris: [back] }],
    claims: { email: ["email", "email_verified"] },
    pkce: { required: () => true },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({ sub, email: sub, email_verified: !sub.startsWith("unverified") }),
    }),
  });
  provider.use(async (context, next) => {
    await next();
    // Its own pages would fetch a font from the internet.
    if (typeof context.body === "string") context.body = context.body.replace(/@import .*/g, "");
  });
  server.on("request", provider.callback());
  console.log("ready");
}
process.exit();

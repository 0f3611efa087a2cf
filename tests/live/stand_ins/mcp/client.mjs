// Starts the server, and hands it the variables that are named as arguments.
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const env = Object.fromEntries(process.argv.slice(2).map((name) => [name, process.env[name]]));
const args = [fileURLToPath(new URL("server.mjs", import.meta.url))];
const client = new Client({ name: "stand-in", version: "1.0.0" });
await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));
console.log(JSON.stringify(client.getServerVersion()));
await client.close();

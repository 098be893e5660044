// Node and workerd behind one interface.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import * as chunkfold from "chunkfold";
import { runJobs } from "./jobs.js";
import { runScenario } from "./scenarios.js";

const here = dirname(fileURLToPath(import.meta.url));

/** `upstream` is the address that `proxy` asks. */
export function startNode(upstream) {
  return {
    name: "Node",
    runJobs,
    runScenario,
    async proxy({ path, command, options }) {
      const response = await fetch(`http://${upstream}${path}`);
      return new Response(response.body.pipeThrough(chunkfold[command]({ ...options, response })));
    },
    stop() {},
  };
}

/** The worker has no Node APIs, and reaches nothing but `upstream`. */
export async function startWorkerd(upstream, compatibilityDate = "2026-01-01") {
  const resolving = [
    "--conditions=workerd",
    "--input-type=module",
    "-e",
    "console.log(import.meta.resolve('chunkfold'))",
  ];
  const entry = relative(
    here,
    fileURLToPath(execFileSync(process.execPath, resolving, { cwd: here }).toString().trim()),
  );
  const own = ["worker.js", "jobs.js", "scenarios.js"].map((name) => `(name = "${name}", esModule = embed "${name}")`);
  const config = join(here, `${process.pid}.capnp`);
  writeFileSync(
    config,
    `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      services = [
        (name = "upstream", ${upstream ? `external = (address = "${upstream}", http = ())` : "network = (allow = [])"}),
        (name = "main", worker = (compatibilityDate = "${compatibilityDate}", globalOutbound = "upstream", modules = [
          ${own},
          (name = "chunkfold", esModule = embed "${entry}"),
          (name = "chunkfold.wasm", wasm = embed "${dirname(entry)}/chunkfold.wasm"),
        ])),
      ],
      sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
    );`,
  );
  const child = spawn(process.env.WORKERD, ["serve", config, "--control-fd=3"], { stdio: ["ignore", 2, 2, "pipe"] });
  const exit = once(child, "exit").then(([status]) => assert.ok(child.killed, `workerd ended with ${status}`));
  const [listening] = await Promise.race([once(child.stdio[3], "data"), exit]);
  const base = `http://127.0.0.1:${JSON.parse(listening).port}`;

  // A kept connection could time out while a test is busy.
  const init = { method: "POST", headers: { connection: "close" } };
  const ask = (path, argument, body) =>
    fetch(`${base}${path}?${new URLSearchParams({ argument: JSON.stringify(argument) })}`, { ...init, body });
  const json = async (response) => (response.ok ? response.json() : assert.fail(await response.text()));
  return {
    name: `workerd of ${compatibilityDate}`,
    runJobs: (bytes, jobs) => ask("/jobs", jobs, bytes).then(json),
    runScenario: (name) => ask("/scenario", name).then(json),
    proxy: (argument) => ask("/proxy", argument),
    stop: () => child.kill("SIGKILL"),
  };
}

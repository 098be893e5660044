// Follows docs/javascript.md in an empty folder. A block that begins with a comment naming a file is saved as that
// file, and a console block is run.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { ROOT } from "./samples.js";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Whatever the commands leave running is ended with them. */
async function run(commands, cwd) {
  const env = { ...process.env, CLONE: ROOT, npm_config_prefer_offline: "true", npm_config_loglevel: "silent" };
  const shell = spawn("bash", ["-ec", commands], { cwd, env, detached: true, stdio: ["ignore", "pipe", 2] });
  const output = text(shell.stdout);
  const [status] = await once(shell, "exit");
  try {
    process.kill(-shell.pid, "SIGKILL");
  } catch (error) {
    assert.equal(error.code, "ESRCH");
  }
  assert.equal(status, 0, commands);
  return output;
}

test("the guide shows what happens", { timeout: 300_000 }, async (context) => {
  const folder = mkdtempSync(join(tmpdir(), "chunkfold-guide-"));
  context.after(() => rmSync(folder, { recursive: true }));
  const page = readFileSync(join(ROOT, "docs/javascript.md"), "utf8")
    .replaceAll("8787", await freePort())
    .replace("$($CLONE/ffi/js/build | tail -n 1)", "$CHUNKFOLD_TARBALL");
  let count = 0;
  for (const [, language, block] of page.matchAll(/^```(\w+)\n(.*?)^```$/gms)) {
    if (language !== "console") {
      writeFileSync(join(folder, block.match(/^(?:\/\/|#) (\S+)\n/)[1]), block);
      continue;
    }
    const commands = [...block.matchAll(/^\$ (.*)$/gm)].map(([, command]) => command);
    const output = await run(commands.join("\n"), folder);
    assert.equal(output.trimEnd(), block.replace(/^\$ .*\n/gm, "").trimEnd());
    count++;
  }
  assert.ok(count > 0);
});

#!/usr/bin/env node
// Starts the program from the package that npm chose for this machine.
"use strict";

const { spawn } = require("node:child_process");

// Windows on Arm runs the x64 program.
const platform = process.platform === "win32" ? "win32-x64" : `${process.platform}-${process.arch}`;
const name = `ccgs-pack-${platform}`;
const { version, optionalDependencies } = require("./package.json");

function fail(cause, hint) {
  console.error(`error: ${cause}\n  hint: ${hint}`);
  process.exit(1);
}

function findProgram() {
  if (!(name in optionalDependencies)) {
    fail(`there is no ccgs-pack for ${platform}`, "build it from its source");
  }
  let installed;
  try {
    installed = require(`${name}/package.json`).version;
  } catch {
    fail(`the package ${name} is missing`, "install it together with ccgs-pack, without --omit=optional");
  }
  if (installed !== version) {
    fail(`the package ${name} is ${installed}, and ccgs-pack is ${version}`, "install both in one version");
  }
  return require.resolve(`${name}/bin/ccgs-pack${process.platform === "win32" ? ".exe" : ""}`);
}

const program = spawn(findProgram(), process.argv.slice(2), { stdio: "inherit" });
const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
// The program cleans up before it ends. On Windows the console tells it, and `kill` would end it at once.
for (const signal of signals) {
  process.on(signal, () => process.platform === "win32" || program.kill(signal));
}
program.on("error", (error) => fail(`${name} does not start: ${error.message}`, "install it again"));
program.on("exit", (status, signal) => {
  process.exitCode = status ?? 1;
  if (signal) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
});

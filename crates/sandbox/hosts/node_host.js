// Runs a TypeScript or JavaScript project for the engine as an inline program of the Automation API.
// Usage: node_host.js SDK_FOLDER [FLAGS...] ENGINE_ADDRESS. It stands in for `pulumi-language-nodejs`.
"use strict";

const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");

// Last, so that the project's own node_modules and SDKs on NODE_PATH win.
const sdks = path.join(process.argv[2], "node_modules");
process.env.NODE_PATH = [process.env.NODE_PATH, sdks].filter(Boolean).join(path.delimiter);
Module._initPaths();

// The program and this host must share one copy of the Pulumi SDK.
const fromProject = Module.createRequire(path.resolve("index.js"));
const grpc = Module.createRequire(fromProject.resolve("@pulumi/pulumi"))("@grpc/grpc-js");
const { LanguageServer } = fromProject("@pulumi/pulumi/automation/server");
const { LanguageRuntimeService } = fromProject("@pulumi/pulumi/proto/language_grpc_pb");
const { getStore } = fromProject("@pulumi/pulumi/runtime/state");

require.extensions[".ts"] = (module, fileName) => {
    const ts = fromProject("typescript");
    const compilerOptions = { module: "commonjs", target: "es2022", esModuleInterop: true };
    const source = fs.readFileSync(fileName, "utf8");
    module._compile(ts.transpileModule(source, { compilerOptions, fileName }).outputText, fileName);
};

let entryPoint;
const inline = new LanguageServer(async () => {
    // Transforms are called outside the inline program's context. Without its settings they drop resource references.
    globalThis.globalStore = getStore();
    const exported = require(entryPoint);
    return typeof exported === "function" ? exported() : exported;
});

const server = new grpc.Server();
server.addService(LanguageRuntimeService, {
    getPluginInfo: inline.getPluginInfo,
    getRequiredPlugins: inline.getRequiredPlugins,
    run(call, callback) {
        const info = call.request.getInfo();
        process.chdir(info.getProgramDirectory());
        entryPoint = path.resolve(info.getEntryPoint());
        // An inline program finds the engine's address among its arguments.
        call.request.setArgsList([process.argv.at(-1)]);
        return inline.run(call, callback);
    },
});
server.bindAsync("127.0.0.1:0", grpc.ServerCredentials.createInsecure(), (error, port) => {
    if (error) throw error;
    process.stdout.write(`${port}\n`);
});

// The engine holds our standard input, and interrupts us when it is done.
process.stdin.on("end", () => process.exit(0)).resume();
process.on("SIGINT", () => process.exit(0));

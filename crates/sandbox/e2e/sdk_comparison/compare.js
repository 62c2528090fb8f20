// Compares a package with the one that it replaces, and prints what a program could miss in it.
// Usage: compare.js PUBLISHED_NODE_MODULES OUR_NODE_MODULES
"use strict";

const path = require("node:path");

const folders = process.argv.slice(2);
const packages = folders.map((folder) => path.join(folder, "@pulumi/eks"));
const ts = require(path.join(folders[0], "typescript"));

const entryPoints = packages.map((folder) => path.join(folder, "index.d.ts"));
const program = ts.createProgram(entryPoints, { strict: true, types: [], paths: { "*": [`${folders[0]}/*`] } });
const checker = program.getTypeChecker();
const report = { compared: [], missing: [], incompatible: [], undescribed: [] };

const resolved = (symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
const isOptional = (symbol) => Boolean(symbol.flags & ts.SymbolFlags.Optional);
const isDeclaredIn = (folder, symbol) =>
    symbol.declarations?.some((at) => at.getSourceFile().fileName.startsWith(folder));
const typeOf = (symbol) => checker.getTypeOfSymbol(symbol);

/** The pairs of equally named symbols. */
function* matches(at, published, ours) {
    for (const symbol of published) {
        const name = `${at}.${symbol.name}`;
        const match = ours.find((candidate) => candidate.name === symbol.name);
        report[match ? "compared" : "missing"].push(name);
        if (match) yield [name, resolved(symbol), resolved(match)];
    }
}

/** Whether one type is assignable to another, given that types of the same name are compared on their own. */
function fits(from, to) {
    if (checker.isTypeAssignableTo(from, to)) return true;
    if (from.isUnion()) return from.types.every((member) => fits(member, to));
    if (to.isUnion()) return to.types.some((member) => fits(from, member));
    const [a, b] = [from, to].map((type) => type.aliasSymbol ?? type.symbol);
    if (!a || a.name !== b?.name || a.flags & ts.SymbolFlags.TypeLiteral) return false;
    if (a !== b) return true;
    const [given, wanted] = [from, to].map((type) => type.aliasTypeArguments ?? checker.getTypeArguments(type));
    return given.every((argument, index) => fits(argument, wanted[index]));
}

function expectAssignable(name, from, to) {
    if (!fits(from, to)) report.incompatible.push(name);
}

/** What a program passes may have become wider, and what it reads narrower. */
function compareMembers(at, published, ours) {
    const isRead = published.isClass() || /\.output\.|Result$/.test(at);
    const own = published.getProperties().filter((member) => !published.isClass() || isDeclaredIn(packages[0], member));
    for (const [name, before, after] of matches(at, own, ours.getProperties())) {
        if (typeOf(before).getCallSignatures().length) compareCalls(name, before, after);
        else if (isRead) expectAssignable(name, typeOf(after), typeOf(before));
        else expectAssignable(name, typeOf(before), typeOf(after));
    }
    for (const member of ours.getProperties()) {
        if (!isRead && !isOptional(member) && !published.getProperty(member.name)) {
            report.incompatible.push(`${at}.${member.name}`);
        }
    }
}

function compareCalls(name, published, ours) {
    const [[before], [after]] = [published, ours].map((symbol) => typeOf(symbol).getCallSignatures());
    if (after.parameters.length < before.parameters.length) return report.incompatible.push(name);
    before.parameters.forEach((parameter, index) => {
        expectAssignable(`${name}(${parameter.name})`, typeOf(parameter), typeOf(after.parameters[index]));
    });
    expectAssignable(`${name}()`, after.getReturnType(), before.getReturnType());
}

function compareModules(at, published, ours) {
    const exported = [published, ours].map((module) => checker.getExportsOfModule(module));
    for (const [name, before, after] of matches(at, ...exported)) {
        if (before.flags & ts.SymbolFlags.Module) compareModules(name, before, after);
        if (before.flags & ts.SymbolFlags.Function) compareCalls(name, before, after);
        if (before.flags & ts.SymbolFlags.Type) {
            const types = [before, after].map((symbol) => checker.getDeclaredTypeOfSymbol(symbol));
            if (types[0].isUnion()) expectAssignable(name, ...types);
            else compareMembers(name, ...types);
        }
    }
}

/** Declarations promise nothing about what is there when the program runs, or about an enum's values. */
function compareValues(at, published, ours) {
    for (const [key, before] of Object.entries(published)) {
        const [name, after] = [`${at}.${key}`, ours[key]];
        report.compared.push(name);
        if (typeof after !== typeof before) report.missing.push(name);
        else if (typeof before === "object") compareValues(name, before, after);
        else if (typeof before === "string" && before !== after) report.incompatible.push(name);
    }
}

function findUndescribed(at, module) {
    for (const symbol of checker.getExportsOfModule(module).map(resolved)) {
        const name = `${at}.${symbol.name}`;
        if (symbol.flags & ts.SymbolFlags.Module) findUndescribed(symbol.name, symbol);
        if (!(symbol.flags & ts.SymbolFlags.Type)) continue;
        for (const member of checker.getDeclaredTypeOfSymbol(symbol).getProperties()) {
            if (isDeclaredIn(packages[1], member) && member.getDocumentationComment(checker).length === 0) {
                report.undescribed.push(`${name}.${member.name}`);
            }
        }
    }
}

const modules = entryPoints.map((file) => checker.getSymbolAtLocation(program.getSourceFile(file)));
compareModules("eks", ...modules);
findUndescribed("eks", modules[1]);
compareValues("eks", ...packages.map((folder) => require(folder)));
console.log(JSON.stringify(report));

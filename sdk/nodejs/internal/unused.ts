import * as pulumi from "@pulumi/pulumi";

/**
 * Warns of the arguments of a helper that did not reach the component it made: those that the helper has `overridden`,
 * and those that the component lacks. A resource has a property for each of its inputs.
 */
export function warnOfUnused(component: pulumi.Resource, args: object, hint: string, overridden: string[] = []): void {
    for (const [key, value] of Object.entries(args)) {
        if (value !== undefined && (overridden.includes(key) || !(key in component))) {
            void pulumi.log.warn(`\`${key}\` has no effect in this helper. ${hint}`, component);
        }
    }
}

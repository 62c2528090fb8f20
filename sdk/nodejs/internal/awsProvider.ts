import * as pulumi from "@pulumi/pulumi";

/**
 * The options that give a helper's AWS provider to the `component` that it makes, as far as existing stacks have it.
 *
 * The helpers of `@pulumi/eks` return the component's options from a transform, and `@pulumi/pulumi` then loses its
 * providers. Such stacks have their nodes under the default provider, and another would replace them. So the options
 * take the same trip here, which has the same result in any version of Pulumi, and a loss is reported.
 */
export function withAwsProvider(
    component: string,
    provider: pulumi.ProviderResource | undefined,
): pulumi.ComponentResourceOptions {
    if (!provider) {
        return {};
    }
    let hasWarned = false;
    const transform: pulumi.ResourceTransform = ({ type, name, props, opts }) => {
        if (type.startsWith("aws:") && !opts.provider && !hasWarned) {
            hasWarned = true;
            void pulumi.log.warn(
                `${name}: the helper's provider has no effect, as with @pulumi/eks: the default AWS provider is used. ` +
                    `Remove the argument, or use \`new eks.${component}(name, args, { provider })\`, ` +
                    "which can replace existing nodes.",
            );
        }
        return type === `eks:index:${component}` ? { props, opts } : undefined;
    };
    return { providers: [provider], transforms: [transform] };
}

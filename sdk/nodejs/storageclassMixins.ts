// A function that makes a storage class for EBS volumes.

import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";

/** The volume types that `createStorageClass` takes. */
export type EBSVolumeType = "io1" | "gp2" | "sc1" | "st1";

/** The arguments of `createStorageClass`. */
export interface StorageClass {
    /** The type of the volumes. */
    type: pulumi.Input<EBSVolumeType>;
    /** The availability zones in which volumes may be made. */
    zones?: pulumi.Input<pulumi.Input<string>[]>;
    /** For `io1`, the operations a second to provision for each GiB. */
    iopsPerGb?: pulumi.Input<number>;
    /** Whether the volumes are encrypted. */
    encrypted?: pulumi.Input<boolean>;
    /** The ARN of the key that encrypts them. */
    kmsKeyId?: pulumi.Input<string>;
    /** Whether claims that name no class get this one. */
    default?: pulumi.Input<boolean>;
    /** Whether a claim can grow. */
    allowVolumeExpansion?: pulumi.Input<boolean>;
    /** The class's name, labels and annotations. */
    metadata?: pulumi.Input<k8s.types.input.meta.v1.ObjectMeta>;
    /** The options with which volumes are mounted. */
    mountOptions?: pulumi.Input<string[]>;
    /** What happens to a volume when its claim is deleted: `Delete` or `Retain`. */
    reclaimPolicy?: pulumi.Input<string>;
    /** When a volume is made: `Immediate` or `WaitForFirstConsumer`. */
    volumeBindingMode?: pulumi.Input<string>;
}

const IS_DEFAULT = "storageclass.kubernetes.io/is-default-class";

/**
 * Makes a storage class with the provisioner `kubernetes.io/aws-ebs`.
 *
 * @param name Its name in the stack.
 * @param storageClass Its settings.
 * @param opts Its resource options, such as `{ provider: cluster.provider }`.
 */
export function createStorageClass(
    name: string,
    storageClass: StorageClass,
    opts: pulumi.CustomResourceOptions,
): k8s.storage.v1.StorageClass {
    const { type, zones, iopsPerGb, encrypted, kmsKeyId } = storageClass;
    const { allowVolumeExpansion, mountOptions, reclaimPolicy, volumeBindingMode } = storageClass;

    // A class's parameters cannot change, so a plain `false` or 0 stays left out and an output of one stays written.
    const parameters: { [key: string]: pulumi.Input<string> } = { type };
    for (const [key, value] of Object.entries<unknown>({ zones, iopsPerGb, encrypted, kmsKeyId })) {
        if (value) {
            parameters[key] = pulumi.output(value).apply((known) => [known].flat().map(String).join(", "));
        }
    }
    const metadata = pulumi
        .all([storageClass.metadata ?? {}, storageClass.default])
        .apply(([given, isDefault]) =>
            isDefault ? { ...given, annotations: { ...given.annotations, [IS_DEFAULT]: "true" } } : given,
        );
    const provisioner = "kubernetes.io/aws-ebs";
    return new k8s.storage.v1.StorageClass(
        name,
        { metadata, provisioner, parameters, allowVolumeExpansion, mountOptions, reclaimPolicy, volumeBindingMode },
        opts,
    );
}

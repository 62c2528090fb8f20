name: workload-identity
runtime: yaml
description: Roles for service accounts, through Pod Identity and through the OIDC provider.
config:
  eks:edition: { value: "2027" }
resources:
  cluster:
    type: eks:Cluster
    properties:
      skipDefaultNodeGroup: true
      podIdentityAgent: true
      createOidcProvider: true
      storageClasses:
        gp3:
          type: gp3
          default: true
          encrypted: true
          provisioner: ebs.csi.aws.com
          volumeBindingMode: WaitForFirstConsumer
  nodes:
    type: eks:ManagedNodeGroup
    properties: { cluster: "${cluster}" }

  shop:
    type: eks:PodIdentity
    properties:
      cluster: ${cluster}
      namespace: web
      serviceAccount: shop
      policyArns: [arn:aws:iam::aws:policy/AWSXrayWriteOnlyAccess]
      inlinePolicy:
        Version: "2012-10-17"
        Statement: [{ Effect: Allow, Action: "s3:GetObject", Resource: "arn:aws:s3:::shop-assets/*" }]

  dns:
    type: eks:PodIdentity
    properties:
      cluster: ${cluster}
      namespace: external-dns
      serviceAccount: external-dns
      presets: [external-dns]
      hostedZoneArns: ["arn:aws:route53:::hostedzone/Z0123456789"]

  reports:
    type: eks:ServiceAccountRole
    properties:
      cluster: ${cluster}
      namespace: default
      serviceAccount: reports
      policyArns: [arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess]
  reportsAccount:
    type: kubernetes:core/v1:ServiceAccount
    properties:
      metadata: { name: reports, namespace: default, annotations: "${reports.annotations}" }
    options: { provider: "${kubernetes}" }
  kubernetes:
    type: pulumi:providers:kubernetes
    properties: { kubeconfig: "${cluster.kubeconfigJson}" }

  ebsRole:
    type: eks:PodIdentity
    properties:
      cluster: ${cluster}
      namespace: kube-system
      serviceAccount: ebs-csi-controller-sa
      presets: [ebs-csi-driver]
  ebs:
    type: eks:Addon
    properties: { cluster: "${cluster}", addonName: aws-ebs-csi-driver }
    options: { dependsOn: ["${nodes}", "${ebsRole}"] }

  efsRole:
    type: aws:iam:Role
    properties:
      assumeRolePolicy:
        fn::toJSON:
          Version: "2012-10-17"
          Statement:
            - { Effect: Allow, Action: ["sts:AssumeRole", "sts:TagSession"], Principal: { Service: pods.eks.amazonaws.com } }
  efs:
    type: eks:Addon
    properties:
      cluster: ${cluster}
      addonName: aws-efs-csi-driver
      podIdentityAssociations: [{ serviceAccount: efs-csi-controller-sa, roleArn: "${efsRole.arn}" }]

  controllers:
    type: eks:PodIdentity
    properties:
      cluster: ${cluster}
      namespace: kube-system
      serviceAccount: controllers
      presets: [load-balancer-controller, cluster-autoscaler]
      roleName: controllers
      tags: { team: platform }
  relay:
    type: eks:PodIdentity
    properties:
      cluster: ${cluster}
      namespace: web
      serviceAccount: relay
      targetRoleArn: arn:aws:iam::111122223333:role/reader
      disableSessionTags: true
  system:
    type: eks:ServiceAccountRole
    properties:
      cluster: ${cluster}
      namespace: kube-system
      serviceAccount: "*"
      presets: [efs-csi-driver, vpc-cni, cert-manager]
      inlinePolicy: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"sqs:ListQueues","Resource":"*"}]}'
outputs:
  efsAddonArn: ${efs.addon.arn}
  shopRoleArn: ${shop.role.arn}
  shopAssociation: ${shop.association.associationId}
  systemRole: ${system.roleName}

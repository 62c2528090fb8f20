name: cluster-by-name
runtime: yaml
description: Each component that takes a cluster, on one that no stack has made, held by name or ARN.
config:
  eks:edition: { value: "2027" }
  privateSubnetIds: { type: array, items: { type: string } }
variables:
  found:
    fn::invoke: { function: aws:eks:getCluster, arguments: { name: shop } }
resources:
  karpenter:
    type: eks:Karpenter
    properties:
      cluster: shop
      namespace: karpenter
      subnetIds: ${privateSubnetIds}
      amiAlias: al2023@v20260101
      nodeRole: karpenter-nodes

  managed:
    type: eks:ManagedNodeGroup
    properties: { cluster: shop, clusterAutoscaler: true }
  own:
    type: eks:NodeGroupV2
    properties: { cluster: "${found.arn}", instanceProfileName: nodes }
  jobs:
    type: eks:FargateProfile
    properties: { cluster: "${found.name}", fargateProfileName: jobs, selectors: [{ namespace: jobs }] }
  autoscaler:
    type: eks:PodIdentity
    properties: { cluster: "${found.arn}", namespace: kube-system, serviceAccount: autoscaler, presets: [cluster-autoscaler] }
  reports:
    type: eks:ServiceAccountRole
    properties: { cluster: shop, namespace: jobs, serviceAccount: reports, roleName: reports }
  metrics:
    type: eks:Addon
    properties: { cluster: shop, addonName: metrics-server }
  login:
    type: eks:Kubeconfig
    properties: { cluster: shop }
  kubernetes:
    type: pulumi:providers:kubernetes
    properties: { kubeconfig: "${login.kubeconfigJson}" }
  namespace:
    type: kubernetes:core/v1:Namespace
    properties: { metadata: { name: "${karpenter.namespace}" } }
    options: { provider: "${kubernetes}" }
outputs:
  nodeClass: ${karpenter.ec2NodeClass}

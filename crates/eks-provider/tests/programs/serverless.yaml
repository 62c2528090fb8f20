auto Cluster: {authenticationMode: API, autoMode: {enabled: true}, privateSubnetIds: [subnet-private-a, subnet-private-b]}
eks-pods Cluster: {fargate: true, subnetIds: [subnet-public-a, subnet-private-b], roleMappings: [{roleArn: "arn:aws:iam::111122223333:role/ops", username: ops, groups: [ops]}]}
batch FargateProfile: {cluster: $auto, selectors: [{namespace: batch, labels: {size: small}}]}

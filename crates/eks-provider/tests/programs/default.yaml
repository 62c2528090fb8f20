c Cluster: {}
managed ManagedNodeGroup: {cluster: $c, nodeRole: c-instanceRole-role}
own NodeGroupV2: {cluster: $c}
legacy NodeGroup: {cluster: $c}
